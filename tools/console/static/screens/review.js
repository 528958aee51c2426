// What a preview would change, for staff to agree to, and what to do once it is saved.

import { html } from "/shared/js/dom.js";
import { post } from "../api.js";
import { actions, andMore, bullets, button, card, checkbox, counted, floorName, hint, itemRow, keyCard, linkTo, mainButton, more, notice, number, page, rows, text, working } from "../parts.js";

const GROUPS = { added: "Added", returned: "Brought back", changed: "Changed", retired: "Retired" };
const SETTINGS = { title: "The name", guide: "The guide's address", language: "The main language", url: "The address of items' pages" };
const MOST_UNFOLDED = 5;

function group(words, { count, items }) {
  const detail = ({ former_id: former, what }) => [former && `was ${former}`, ...what].filter(Boolean).join(", ");
  const list = more(`${words}: ${counted(count, "item")}`, rows(items.map((item) => itemRow(item, detail(item)))), andMore(count, items.length));
  list.open = count <= MOST_UNFOLDED;
  return list;
}

const otherChanges = ({ settings, plans }) => [
  ...Object.entries(settings).map(([name, value]) => `${SETTINGS[name] ?? name} ${value ? `becomes ${value}` : "is removed"}`),
  ...plans.map((floor) => (floor ? `The plan of ${floorName(floor)} changes` : "The floor plan changes")),
];

const consequences = ({ reflash, relinked }) => [
  reflash > 0 && `${counted(reflash, "tag")} will need writing again, if already written. They go on working, and keep their counts.`,
  relinked > 0 && `${counted(relinked, "label")} will need printing again, if already printed.`,
].filter(Boolean);

export const previewProgress = ({ done, total }) =>
  working(total ? `Preparing pictures: ${number(done)} of ${number(total)}` : "Working out the changes", done, total);

export function review(task, isNew, previewAgain, startAgain) {
  const discard = button(isNew ? "Start again" : "Discard these changes", startAgain);
  if (task?.running) return task.job === "save" ? working("Saving") : [previewProgress(task), actions(discard)];
  if (task?.error) {
    const words = task.unreadable ? "The spreadsheet can't be read yet. “Columns”, above, says why." : task.error;
    return [notice("bad", words), actions(button("Try again", previewAgain), discard)];
  }
  if (!task?.changes) return hint(isNew ? "Give a spreadsheet first." : "Nothing yet.");

  const { changes, sweeps, problems, problem_count: problemCount } = task;
  const others = isNew ? [] : otherChanges(changes);
  const save = mainButton(isNew ? "Make the venue" : "Save these changes",
    () => post("setup/save", { preview: task.number, sweeping: sweeps.length > 0 }), { disabled: sweeps.length > 0 });
  return [
    !changes.any && notice("info", "This is how the venue is already."),
    Object.entries(GROUPS).map(([name, words]) => changes[name].count > 0 && group(words, changes[name])),
    others.length > 0 && bullets(others),
    consequences(changes).map((words) => notice("info", words)),
    problemCount > 0 && notice("warn", text(`${counted(problemCount, "file")} can't be used. You can save without, or add files above.`),
      problemCount > MOST_UNFOLDED ? more("Which, and why", bullets(problems), andMore(problemCount, problems.length)) : bullets(problems)),
    sweeps.length > 0 && notice("warn",
      text(html("b", {}, `This would ${sweeps.join(", and ")}.`), " Is the spreadsheet the whole list, with all its columns?"),
      checkbox("Yes, I mean to do this", false, (isAgreed) => (save.disabled = !isAgreed))),
    isNew && !changes.settings.title && notice("info", "The venue has no name yet. You can give it one above."),
    isNew && hint(`It will be kept in ${task.folder}`),
    actions(changes.any && save, discard),
  ];
}

export function saved({ venue }, { is_new: isNew, changes }) {
  const done = Object.entries(GROUPS).filter(([name]) => changes[name].count).map(([name, words]) => `${words}: ${counted(changes[name].count, "item")}.`);
  const needsTags = changes.added.count + changes.returned.count + changes.reflash > 0;
  const step = (words, screen, label) => html("li", {}, html("p", { class: "words" }, words), linkTo(screen, label));
  return page(isNew ? "The venue is made" : "The changes are saved", null,
    notice("good", done.join(" ") || "Saved."),
    isNew && keyCard(),
    card("What to do next", rows([
      needsTags && step("Write the tags that are waiting.", "tags", "Go to Tags"),
      step(venue.settings.guide ? "Download the guide and publish it, and print any new labels." : "Look at the guide.", "publish", "Go to Publish"),
      step("If you lend readers, give them a new pack.", "devices", "Go to Devices"),
    ])),
    actions(button("Make another change", () => post("tasks/setup/dismiss"))));
}
