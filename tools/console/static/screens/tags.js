// The jobs at the reader, and the tags that need one.

import { html, redraw } from "/shared/js/dom.js";
import { download, get } from "../api.js";
import { actions, andMore, button, card, confirmed, counted, day, dialog, fileStem, hint, itemRow, mainButton, more, notice, number, page, region, rows, showFailure, text, working } from "../parts.js";
import { itemFinder } from "./items.js";
import { checkReader, startRound } from "./round.js";

const JOB_BUTTONS = { replace: "Replace", mend: "Mend", write: "Write again" };
/** For each list of a round: its heading, and the jobs that help. */
const FINDINGS = {
  missed: ["Missing", "replace"],
  damaged: ["Damaged", "mend", "replace"],
  worn: ["Worn", "replace"],
  inflated: ["Impossible counts", "mend"],
  locked: ["Locked", "replace"],
  silent: ["Not being touched", "replace"],
  unproven: ["Possibly copies", "replace"],
  altered: ["Wrong link", "write"],
  unprotected: ["No password", "write"],
  unrestored: ["Lacking earlier visits", "mend"],
};
const MISSED_ADVICE = "The last check did not reach them. Go on with the check, or replace those that are gone.";
const MOST_UNFOLDED = 8;

function writingStatus({ untagged, outdated }) {
  const waiting = [
    untagged > 0 && `${counted(untagged, "item")} ${untagged === 1 ? "has" : "have"} no tag yet.`,
    outdated > 0 && `${counted(outdated, "tag")} must be written again.`,
  ].filter(Boolean);
  return waiting.length ? notice("warn", waiting.join(" ")) : notice("good", "Every item has its tag.");
}

function checkStatus({ checked, findings }) {
  if (!checked) return hint("The tags have not been checked yet.");
  const listed = findings.map(({ kind, count }) => `${FINDINGS[kind]?.[0] ?? kind}: ${number(count)}.`);
  return notice(listed.length ? "warn" : "good", `Last checked on ${day(checked)}. ${listed.join(" ") || "No tag needed attention."}`);
}

export const tagStatus = (status) => [writingStatus(status), checkStatus(status)];

async function replace(item) {
  const words = `${item.name} gets a new, blank tag, with the counts that are known of the old one. The old tag stops counting.`;
  if (await confirmed("Replace this tag?", words, "Replace the tag")) await startRound({ job: "replace", item: item.id });
}

const jobButton = (job, item) =>
  button(JOB_BUTTONS[job], () => (job === "replace" ? replace(item) : startRound({ job, item: item.id })), { "aria-label": `${JOB_BUTTONS[job]}: ${item.name}` });

function finding({ kind, count, items, advice }) {
  const [title, ...jobs] = FINDINGS[kind] ?? [kind, "replace"];
  const row = (item) => itemRow(item, "", item.replaced ? html("span", { class: "badge good" }, "Replaced since") : actions(jobs.map((job) => jobButton(job, item))));
  const list = more(`${title}: ${number(count)}`, text(advice || MISSED_ADVICE), rows(items.map(row)), andMore(count, items.length));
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
  const [writing, checking] = [region(), region()];
  let seen = null;
  const saveBackup = ({ checked }) => download("tags/backup", `${fileStem()}-${checked.slice(0, 10)}${rehearsal ? "-rehearsal" : ""}.backup`);
  const forOne = (title, action) => async () => {
    const item = await chooseItem(title);
    if (item) await action(item);
  };

  function show(status) {
    redraw(writing, status, () => writingStatus(status));
    redraw(checking, status, () => [
      checkStatus(status),
      status.findings.map(finding),
      status.findings.length > 0 && hint("A tag stays on these lists until it has been checked again."),
      status.checked && actions(button("Save a copy of the backup", () => saveBackup(status))),
    ]);
  }

  writing.append(working("Looking at the tags' records"));
  const element = page("Tags", null,
    card("Write tags",
      text("Give each item its tag, one at a time. You can stop whenever you like, and go on later."),
      writing,
      !venue.settings.guide && notice("info", "The guide has no web address yet, so tags can't link to it. If you enter one later, on “Set up”, every tag must be written again."),
      actions(mainButton("Write tags", () => startRound({ job: "write" })),
        button("Write one item's tag", forOne("Whose tag do you want to write?", (item) => startRound({ job: "write", item: item.id }))))),
    card("Check the tags",
      text("Take the reader round to every tag, in any order. This tests each one, and saves its counts as a backup for the guide and the report. Do it at the end of each month."),
      actions(mainButton("Check the tags", () => startRound({ job: "check" }))),
      checking),
    card("Replace a tag",
      text("For a tag that is lost, damaged or worn. The new one takes over its counts."),
      hint("A tag that still answers can often be mended, and stay where it is."),
      actions(button("Replace a tag", forOne("Whose tag do you want to replace?", replace)),
        button("Mend a tag", forOne("Whose tag do you want to mend?", (item) => startRound({ job: "mend", item: item.id }))))),
    !rehearsal && actions(button("Check the reader", checkReader)));

  function draw({ venue: { edition }, tasks }) {
    const now = `${edition} ${tasks.tags?.running}`;
    if (seen !== now) get("tags").then(show, (error) => showFailure(error.message));
    seen = now;
  }
  return { element, draw };
}
