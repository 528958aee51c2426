// A job at the reader, large enough to follow from across a table.

import { html, redraw } from "/shared/js/dom.js";
import { icon } from "/shared/js/icons.js";
import { catchUp, get, live, post } from "../api.js";
import { actions, bullets, button, confirmed, counted, dialog, go, hint, linkTo, liveRegion, mainButton, more, notice, number, pictureUrl, region, startAndGo, text, working } from "../parts.js";
import { canSound } from "../sound.js";

const TITLES = {
  write: "Writing tags",
  check: "Checking the tags",
  replace: "Replacing a tag",
  mend: "Mending a tag",
  rekey: "Changing the passwords",
  staff_tag: "Making a staff tag",
  recover: "Recovering the venue",
};
const OUTCOMES = {
  flashed: "Written",
  erased: "Wiped",
  read: "Checked",
  restored: "Written, with its counts",
  updated: "Brought up to date",
  rekeyed: "Password changed",
  unchanged: "Already done",
  open: "Has no password",
  kept: "Kept its own counts",
  reserved: "Set aside",
  damaged: "Damaged",
  unprotected: "Left without a password",
  refused: "Not changed",
  cut: "Lifted too soon",
};
/** For a tag that was left alone: the button, what staff must agree to, and what is then asked for. */
const REMEDIES = {
  FORCE: ["Overwrite this tag", "What it holds now is lost for good. This applies to one tag, so hold only that one to the reader.", () => ({ force: true })],
  OVERWRITE_LOAN_TAG: ["Overwrite this loan tag", "The library can no longer lend the item that this tag belongs to. Do this only if the tag is out of use.", ({ uid }) => ({ loan_tag: uid })],
  USE_CHIP: ["Use this kind of tag", "For the rest of this job, new tags must be of the same kind as this one.", ({ chip }) => ({ chip })],
  GO_WITHOUT_PASSWORD: ["Use it without a password", "Anyone with a phone could then rewrite this tag. This applies to one tag.", () => ({ open: true })],
};

export const startRound = (asked) => startAndGo("round", "tags/start", asked);

async function startOver(asked) {
  if (live.state.tasks.tags?.running) await post("tasks/tags/stop");
  await catchUp(({ tasks }) => !tasks.tags?.running);
  await startRound(asked);
}

export async function giveUpRound() {
  const words = "The tags that the round has not reached will be listed as missing, for you to replace. Their counts so far are kept.";
  if (await confirmed("End the round?", words, "They are missing")) await startRound({ job: "check", finish: true });
}

export async function finishRecovery() {
  const words = "Do this only if every tag that still hangs has been held to the reader. An item or a password that only another tag knows of is lost.";
  if (await confirmed("Finish the recovery?", words, "Finish it")) await startOver({ job: "recover", finish: true });
}

export async function checkReader() {
  const { readers, problems, notes } = await get("reader");
  const details = [...problems.map(({ cause, cure }) => `${cause} ${cure}`), ...notes];
  await dialog("The reader", (close) => [
    readers.length
      ? notice("good", `Found: ${readers.join(", ")}.`)
      : notice("warn", "No USB reader is ready. Unplug it, plug it in again, and close any other program that uses it. A reader on a serial cable is only found when a job starts."),
    details.length > 0 && more("What was found", bullets(details)),
    actions(mainButton("Close", close)),
  ]);
}

function nextTag({ job, asked, next, stopped, question }, rehearsal) {
  if (question) return text("Waiting for your answer, above.");
  if (stopped || !next) return working(stopped ? "Stopping" : rehearsal ? "Working" : "Looking for the reader");
  const { item } = next;
  const isAnyOrder = ["check", "rekey", "recover"].includes(job) && !asked.item;
  return html("div", { class: "next" },
    item?.picture && html("img", { alt: "", src: pictureUrl(item.picture) }),
    html("div", {},
      html("p", { class: "eyebrow" }, isAnyOrder ? "Next, or any other" : "Next"),
      html("p", { class: `name${item?.name.length > 50 ? " long" : ""}` }, html("bdi", {}, item?.name ?? (job === "recover" ? "Any other tag" : "A blank tag"))),
      item && html("p", { class: "where" }, [item.id, item.room].filter(Boolean).join(" · ")),
      (item || job === "recover") && hint(next.text)));
}

function ending(task, rehearsal) {
  if (task.error) return notice("bad", task.error);
  const tally = Object.entries(task.outcomes).map(([outcome, count]) => `${OUTCOMES[outcome]}: ${number(count)}.`);
  const hasNewTags = !rehearsal && ("flashed" in task.outcomes || "restored" in task.outcomes) && task.job !== "staff_tag";
  const isLeft = task.left > 0 || task.recovering || (task.stopped && !tally.length);
  const left = task.asked.finish ? `${counted(task.left, "tag")} ${task.job === "check" ? "missing" : "left out"}.` : `${counted(task.left, "item")} to go.`;
  return html("div", { class: "region ending" },
    html("p", { class: "name" }, task.asked.finish || !isLeft ? "Finished" : "Stopped"),
    text([...tally, task.left > 0 && left].filter(Boolean).join(" ") || (!task.stopped && !task.asked.finish && "No tag was waiting.")),
    task.job === "check" && text(isLeft && !task.asked.item && !task.asked.finish ? "The round is unfinished. What it has read is saved, and you can go on at any time." : "The counts are saved."),
    task.unheard?.length > 0 && text(`Newer than the backup, with no tag seen: ${task.unheard.join(", ")}.`),
    task.job === "recover" && text(task.recovering ? "The recovery is unfinished." : "The venue is recovered. A backup holds no pictures, so give them again on “Set up”."),
    (hasNewTags || task.job === "rekey") && text("If you lend devices, give them a new pack, on the page “Devices”."));
}

function lastTag({ item, outcome, note, failed, steps, ...tag }, asked) {
  const [words, warning, options] = REMEDIES[steps.find((step) => step in REMEDIES)] ?? [];
  const agree = async () => (await confirmed(`${words}?`, warning, words)) && startOver({ ...asked, restart: false, ...options(tag) });
  return html("div", { class: `last ${failed ? "bad" : "good"}` },
    icon(failed ? "warning" : "check"),
    html("div", { class: "region" },
      html("p", { class: "outcome" }, OUTCOMES[outcome], item && [": ", html("bdi", {}, item.name)]),
      note && text(note),
      words && actions(button(words, agree))));
}

function controls(task, rehearsal) {
  if (task.running) {
    const touch = (all) => () => post("tags/touch", { all_the_rest: all });
    return [
      rehearsal && task.next && [mainButton("Hold an emulated tag to the reader", touch(false)), button("Do all the rest", touch(true))],
      button("Stop", () => post("tasks/tags/stop")),
      task.job === "recover" && button("Finish the recovery", finishRecovery),
      task.job === "check" && !task.asked?.item && !rehearsal && task.done > 0 && button("Start from the beginning", () => startOver({ job: "check", restart: true })),
      !canSound() && button("Turn the sound on", () => {}),
    ];
  }
  const { force, open, restart, loan_tag: loanTag, ...again } = task.asked ?? { job: task.job };
  const canGoOn = task.error || task.recovering || (task.left > 0 && !again.finish);
  const isUnfinishedRound = task.job === "check" && !again.item && !task.error && canGoOn;
  return [
    canGoOn && mainButton(task.error ? "Try again" : "Go on", () => startRound(isUnfinishedRound ? { ...again, go_on: true } : again)),
    isUnfinishedRound && button("The rest are missing", giveUpRound),
    task.recovering && button("Finish the recovery", finishRecovery),
    task.error && !task.stopped && !rehearsal && button("Check the reader", checkReader),
    task.job === "rekey" || task.job === "staff_tag" ? linkTo("devices", "Back to Devices") : linkTo("tags", "Back to Tags"),
  ];
}

export function roundScreen({ tasks }) {
  const title = html("h1", { tabindex: -1 }, TITLES[tasks.tags?.job] ?? "At the reader");
  const [count, next, last, message, earlier] = [html("div", { class: "count" }), liveRegion(), liveRegion(), liveRegion(), region()];
  const buttons = actions();
  const element = html("div", { class: "page round" },
    html("div", { class: "heading" }, title, count), html("div", { class: "card" }, next), last, message, buttons, earlier);

  function draw({ tasks: { tags: task }, rehearsal }) {
    if (!task) return go("tags");
    const [latest, ...others] = task.log ?? [];
    title.textContent = TITLES[task.job];
    redraw(count, [task.done, task.total], () => task.total > 1 && working(`${number(task.done)} of ${number(task.total)} done`, task.done, task.total));
    redraw(next, [task.number, task.running, task.stopped, task.next, task.question], () => (task.running ? nextTag(task, rehearsal) : ending(task, rehearsal)));
    redraw(last, [task.number, latest], () => latest && lastTag(latest, task.asked));
    redraw(message, [task.notice, task.running], () => task.notice && (task.running || !latest) && !task.error && notice("info", task.notice));
    redraw(buttons, [task.number, task.running, Boolean(task.next), task.done > 0, canSound()], () => controls(task, rehearsal));
    redraw(earlier, [task.number, latest?.turn], () => others.length > 0 && [
      html("h2", {}, "Before that"),
      html("ul", { class: "log" }, others.slice(0, 8).map(({ item, outcome, note, failed }) =>
        html("li", { class: failed ? "bad" : "good" }, icon(failed ? "warning" : "check"),
          text(html("b", {}, OUTCOMES[outcome]), item && [": ", html("bdi", {}, item.name)], failed && note && `. ${note}`)))),
    ]);
  }
  return { element, draw };
}
