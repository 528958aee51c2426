// The jobs at the reader, and the tags that need one.

import { html, redraw } from "/shared/js/dom.js";
import { download, get } from "../api.js";
import { actions, andMore, button, card, confirmed, counted, day, dialog, fileStem, hint, itemRow, liveRegion, mainButton, more, notice, number, page, region, rows, showFailure, text, working } from "../parts.js";
import { correctDate } from "./dates.js";
import { itemFinder } from "./items.js";
import { recoveryCard } from "./recovery.js";
import { checkReader, giveUpRound, startRound } from "./round.js";

const JOB_BUTTONS = { replace: "Replace", mend: "Mend", write: "Write again", check: "Check again" };
/** For each list of a round: its heading, and the jobs that help. */
const FINDINGS = {
  missed: ["Missing", "check", "replace"],
  damaged: ["Damaged", "mend", "replace"],
  worn: ["Worn", "replace"],
  inflated: ["Impossible counts", "mend"],
  locked: ["Locked", "replace"],
  silent: ["Not being touched", "check", "replace"],
  unproven: ["Possibly copies", "mend", "replace"],
  altered: ["Wrong link", "write"],
  unprotected: ["No password", "write"],
  unrestored: ["Lacking earlier visits", "mend"],
};
const MOST_UNFOLDED = 8;

function writingStatus({ untagged, outdated, findings }) {
  const waiting = [
    untagged > 0 && `${counted(untagged, "item")} ${untagged === 1 ? "has" : "have"} no tag yet.`,
    outdated > 0 && `${counted(outdated, "tag")} must be written again.`,
  ].filter(Boolean);
  if (waiting.length) return notice("warn", waiting.join(" "));
  return !findings.some(({ kind }) => kind === "missed") && notice("good", "Every item has its tag.");
}

export const unfinishedRound = ({ unfinished }) =>
  unfinished && notice("warn",
    text(html("b", {}, `The round of ${day(unfinished.begun)} is unfinished. `), `It has yet to reach ${counted(unfinished.count, "tag")}.`),
    mainButton("Go on", () => startRound({ job: "check", go_on: true })));

function checkStatus(status) {
  const { checked, unfinished, findings } = status;
  const listed = findings.map(({ kind, count }) => `${FINDINGS[kind]?.[0] ?? kind}: ${number(count)}.`).join(" ");
  if (checked) return notice(listed ? "warn" : "good", `Last checked on ${day(checked)}. ${listed || "No tag needs attention."}`);
  return [unfinished ? unfinishedRound(status) : hint("No round of the tags has been done yet."), listed && notice("warn", listed)];
}

const futureDay = ({ future_day: future }) =>
  future && notice("warn", `Something is recorded on ${day(future)}, which has not come yet by this computer's clock. If the clock is right, press “Correct a date” on “Tags”.`);

export const tagStatus = (status) => [writingStatus(status), checkStatus(status), futureDay(status)];

async function replace(item) {
  const words = `${item.name} gets a new, blank tag, with the counts that are known of the old one. The old tag stops counting.`;
  if (await confirmed("Replace this tag?", words, "Replace the tag")) await startRound({ job: "replace", item: item.id });
}

const jobButton = (job, item) =>
  button(JOB_BUTTONS[job], () => (job === "replace" ? replace(item) : startRound({ job, item: item.id })), { "aria-label": `${JOB_BUTTONS[job]}: ${item.name}` });

function finding({ kind, count, items, advice }) {
  const [title, ...jobs] = FINDINGS[kind] ?? [kind, "replace"];
  const row = (item) => itemRow(item, "", actions(jobs.map((job) => jobButton(job, item))));
  const list = more(`${title}: ${number(count)}`, advice && text(advice), rows(items.map(row)), andMore(count, items.length));
  list.open = count <= MOST_UNFOLDED;
  return list;
}

/** Gives the item that staff choose, if any. */
export const chooseItem = (title) =>
  dialog(title, (close) => [
    itemFinder((item) => itemRow(item, "", button("Choose", () => close(item), { "aria-label": `Choose ${item.name}` }))).element,
    actions(button("Cancel", () => close(null))),
  ]);

export function tagsScreen({ venue, rehearsal }) {
  const [recovery, writing, checking, dates] = [region(), region(), region(), liveRegion()];
  let seen = null;
  const saveBackup = () => download("tags/backup", `${fileStem()}-${new Date().toLocaleDateString("sv")}${rehearsal ? "-rehearsal" : ""}.backup`);
  const forOne = (title, action) => async () => {
    const item = await chooseItem(title);
    if (item) await action(item);
  };

  function show(status) {
    redraw(writing, status, () => writingStatus(status));
    redraw(checking, status, () => [
      checkStatus(status),
      status.unfinished && [
        more(`Not reached yet: ${number(status.unfinished.count)}`, rows(status.unfinished.items.map((item) => itemRow(item))), andMore(status.unfinished.count, status.unfinished.items.length)),
        actions(button("The rest are missing", giveUpRound), button("Start from the beginning", () => startRound({ job: "check", restart: true }))),
      ],
      status.findings.map(finding),
    ]);
    checkButton.hidden = Boolean(status.unfinished);
    redraw(future, status.future_day, () => futureDay(status));
  }

  async function correct() {
    if (!(await correctDate())) return;
    dates.replaceChildren(notice("good", "The date is corrected."));
    show(await get("tags"));
  }

  const checkButton = mainButton("Check the tags", () => startRound({ job: "check" }));
  const future = region();

  writing.append(working("Looking at the tags' records"));
  const element = page("Tags", null,
    recovery,
    card("Write tags",
      text("Give each item its tag, one at a time. You can stop whenever you like, and go on later."),
      writing,
      !venue.settings.guide && notice("info", "The guide has no web address yet, so tags can't link to it. If you enter one later, on “Set up”, every tag must be written again."),
      actions(mainButton("Write tags", () => startRound({ job: "write" })),
        button("Write one item's tag", forOne("Whose tag do you want to write?", (item) => startRound({ job: "write", item: item.id }))))),
    card("Check the tags",
      text("Take the reader round to every tag, in any order. This tests each one, and saves its counts as a backup for the guide and the report. Do it at the end of each month."),
      checking,
      actions(checkButton, button("Check one tag", forOne("Whose tag do you want to check?", (item) => startRound({ job: "check", item: item.id }))),
        button("Save a copy of the backup", saveBackup))),
    card("Replace a tag",
      text("For a tag that is lost, damaged or worn. The new one takes over its counts."),
      hint("A tag that still answers can often be mended, and stay where it is."),
      actions(button("Replace a tag", forOne("Whose tag do you want to replace?", replace)),
        button("Mend a tag", forOne("Whose tag do you want to mend?", (item) => startRound({ job: "mend", item: item.id }))))),
    future, dates,
    actions(!rehearsal && button("Check the reader", checkReader), button("Correct a date", correct)));

  function draw({ venue: { edition, recovering }, tasks }) {
    redraw(recovery, recovering, () => recovering && recoveryCard({ venue, rehearsal }));
    const now = `${edition} ${tasks.tags?.running}`;
    if (seen !== now) get("tags").then(show, (error) => showFailure(error.message));
    seen = now;
  }
  return { element, draw };
}
