// What a preview would change, for staff to agree to, and what to do once it is saved.

import { html } from "/shared/js/dom.js";
import { post } from "../api.js";
import { actions, andMore, bullets, button, card, checkbox, counted, hint, itemRow, keyCard, linkTo, mainButton, mayDropDraft, more, notice, number, page, pictureUrl, rows, startAndGo, text, working } from "../parts.js";

const GROUPS = { added: "Added", returned: "Brought back", changed: "Changed", retired: "Retired" };
const MOST_UNFOLDED = 5;

/** Words, or a picture. */
const shownValue = (value, isPicture, alt) => (isPicture ? html("img", { class: "thumbnail", alt, src: pictureUrl(value) }) : html("bdi", {}, value));

function valueChange({ what, before, after, is_picture: isPicture, undoes }) {
  const effect = before && after ? "replaced" : after ? "added" : "removed";
  return html("div", { class: "change" },
    html("span", {}, html("bdi", {}, what), isPicture || !after ? ` ${effect}: ` : ": "),
    before && html("del", {}, shownValue(before, isPicture, "The old one")),
    before && after && " → ",
    after && html("ins", {}, shownValue(after, isPicture, "The new one")),
    undoes && html("span", { class: "badge" }, "Undoes a change made on Items"));
}

function group(words, { count, items }) {
  const row = (item) => itemRow(item, "", item.values.length > 0 && html("div", { class: "changes" }, item.values.map(valueChange)));
  const list = more(`${words}: ${counted(count, "item")}`, rows(items.map(row)), andMore(count, items.length));
  list.open = count <= MOST_UNFOLDED;
  return list;
}

/** A few lines, or many that are folded away. */
const listing = (title, { count, lines }) => (count > MOST_UNFOLDED ? more(title, bullets(lines), andMore(count, lines.length)) : bullets(lines));

const fileNotices = ({ problems, unused, kept }) => [
  problems.count > 0 && notice("warn", text(`${counted(problems.count, "file")} can't be used. You can save without, or add files above.`), listing("Which, and why", problems)),
  unused.count > 0 && notice("warn", text(`${counted(unused.count, "file")} that you gave won't be used, because no spreadsheet here names ${unused.count > 1 ? "them" : "it"}.`), listing("Which", unused)),
  kept > 0 && hint(`The spreadsheet names ${counted(kept, "file")} that you did not give this time. Those items keep the pictures and recordings that they have.`),
];

const consequences = ({ reflash, relinked }) => [
  reflash > 0 && `${counted(reflash, "tag")} will need writing again, if already written. They go on working, and keep their counts.`,
  relinked > 0 && `${counted(relinked, "label")} will need printing again, if already printed.`,
].filter(Boolean);

export const previewProgress = ({ done, total }) =>
  working(total ? `Preparing pictures: ${number(done)} of ${number(total)}` : "Working out the changes", done, total);

export function review(task, isNew, previewAgain, startAgain) {
  const discard = button(isNew ? "Start again" : task?.is_undo ? "Keep the change" : "Discard these changes", startAgain);
  if (task?.running) return task.job === "save" ? working("Saving") : [previewProgress(task), actions(discard)];
  if (task?.error) {
    const words = task.unreadable ? "The spreadsheet can't be read yet. “Columns”, above, says why." : task.error;
    return [notice("bad", words), actions(button("Try again", previewAgain), discard)];
  }
  if (!task?.changes) return hint(isNew ? "Give a spreadsheet first." : "Nothing yet.");

  const { changes, sweeps, files, undone } = task;
  const save = mainButton(isNew ? "Make the venue" : task.is_undo ? "Undo it" : "Save these changes",
    () => post("setup/save", { preview: task.number, sweeping: sweeps.length > 0 }), { disabled: sweeps.length > 0 });
  return [
    !changes.any && notice("info", "This is how the venue is already."),
    Object.entries(GROUPS).map(([name, words]) => changes[name].count > 0 && group(words, changes[name])),
    !isNew && changes.settings.length > 0 && html("div", { class: "changes" }, changes.settings.map(valueChange)),
    undone.count > 0 && notice("warn", text(`The spreadsheet would undo what was changed on “Items”, for ${counted(undone.count, "item")}. To keep that, change those cells too.`), listing("Which", undone)),
    changes.restored > 0 && text(`Brings back ${counted(changes.restored, "file")} that the venue had lost.`),
    consequences(changes).map((words) => notice("info", words)),
    task.cautions.map((words) => notice("info", words)),
    fileNotices(files),
    sweeps.length > 0 && notice("warn",
      text(html("b", {}, `This would ${sweeps.join(", and ")}.`), " Is the spreadsheet the whole list, with all its columns?"),
      checkbox("Yes, I mean to do this", false, (isAgreed) => (save.disabled = !isAgreed))),
    isNew && !task.title && notice("info", "The venue has no name yet. You can give it one above."),
    isNew && hint(`It will be kept in ${task.folder}`),
    actions(changes.any && save, discard),
  ];
}

/** Nothing is undone until staff have seen what that would change. */
export async function startUndo() {
  if (!(await mayDropDraft())) return;
  await startAndGo("setup", "setup/undo");
}

export function saved({ venue }, { is_new: isNew, is_undo: isUndo, changes }) {
  const done = Object.entries(GROUPS).filter(([name]) => changes[name].count).map(([name, words]) => `${words}: ${counted(changes[name].count, "item")}.`);
  const needsTags = changes.added.count + changes.returned.count + changes.reflash > 0;
  const step = (words, screen, label) => html("li", {}, html("p", { class: "words" }, words), linkTo(screen, label));
  return page(isNew ? "The venue is made" : isUndo ? "The change is undone" : "The changes are saved", null,
    notice("good", done.join(" ") || "Saved."),
    isNew && keyCard(),
    card("What to do next", rows([
      needsTags && step("Write the tags that are waiting.", "tags", "Go to Tags"),
      step(venue.settings.guide ? "Download the guide and publish it, and print any new labels." : "Look at the guide.", "publish", "Go to Publish"),
      step("If you lend devices, give them a new pack.", "devices", "Go to Devices"),
    ])),
    actions(button("Make another change", () => post("tasks/setup/dismiss")), venue.can_undo && !isUndo && button("Undo the last change", startUndo)));
}
