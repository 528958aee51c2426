// A lost laptop: making the venue again from a backup and the key, and the round that must follow.

import { html } from "/shared/js/dom.js";
import { post, put } from "../api.js";
import { chooser } from "../dropping.js";
import { actions, button, card, dialog, go, hint, mainButton, mayDropDraft, notice, rows, text } from "../parts.js";
import { finishRecovery, startRound } from "./round.js";

/** A row in which one file is chosen and sent. `name` gives what the server calls it. @param {string} title @param {string} words */
function fileRow(title, words) {
  const shown = hint("None chosen");
  let name = "";
  /** @param {{path: string, file: File}[]} files */
  const take = async ([{ path, file }]) => {
    const sentAs = `${Date.now()}/${path}`;
    await put("recovery/files", { path: sentAs }, file);
    [name, shown.textContent] = [sentAs, path];
  };
  return { element: html("li", {}, html("div", { class: "words" }, html("b", {}, title), shown), chooser(words, {}, take)), name: () => name };
}

export async function recoverVenue() {
  if (!(await mayDropDraft())) return;
  await post("setup/discard");
  const [backup, key] = [fileRow("Your latest backup", "Choose the backup"), fileRow("Your copy of the key", "Choose the key")];
  await dialog("Recover a venue", (/** @type {() => void} */ close) => {
    const recover = async () => {
      if (!backup.name() || !key.name()) throw new Error("Choose both files first.");
      await post("recovery/start", { backup: backup.name(), key: key.name() });
      close();
      go("overview");
    };
    return [
      text("This makes the venue again on this computer, as it was on the day of the backup. Your tags stay where they are."),
      rows([backup.element, key.element]),
      actions(button("Cancel", close), mainButton("Recover it", recover)),
    ];
  });
}

/** @param {{rehearsal: boolean, venue: {settings: {guide: string}}}} state */
export function recoveryCard({ rehearsal, venue }) {
  const sheet = fileRow("Today's spreadsheet, if items were added after the backup", "Choose the spreadsheet");
  // A tag that links to the guide holds only a number, by which no row can be found.
  const canTellRows = !venue.settings.guide;
  const goOn = () => startRound({ job: "recover", spreadsheet: sheet.name() || null });
  return card("The recovery is unfinished",
    text("The tags may know of later counts, items and passwords than the backup did. Take the reader round to every one. Until then, the venue can't be changed."),
    rehearsal
      ? notice("info", "This needs the real tags. Press “Switch to real tags”, above.")
      : [canTellRows && rows([sheet.element]), actions(mainButton("Go on recovering", goOn), button("Finish the recovery", finishRecovery))],
    hint("A backup holds no pictures. Afterwards, give them again on “Set up”, with the spreadsheet, the logo and any plans."));
}
