// With no venue open: make one, or open one.

import { html } from "/shared/js/dom.js";
import { get, post } from "../api.js";
import { actions, attempt, button, card, field, go, hint, mainButton, mayDropDraft, more, notice, page, region, rows, startAndGo, text } from "../parts.js";
import { recoverVenue } from "./recovery.js";

async function open(folder) {
  if (!(await mayDropDraft())) return;
  await post("open", { folder });
  go("overview");
}

const venueRow = ({ name, folder }) =>
  html("li", {}, html("div", { class: "words" }, html("b", {}, name), hint(folder)),
    button("Open", () => open(folder), { "aria-label": `Open ${name}` }));

export function welcomeScreen({ trouble }) {
  const known = region();
  get("venues").then(({ venues }) => known.append(venues.length ? rows(venues.map(venueRow)) : hint("None was found on this computer.")), () => {});
  const path = html("input", { type: "text", spellcheck: "false" });
  const onsubmit = attempt((event) => {
    event.preventDefault();
    return open(path.value);
  });
  const useExample = async () => {
    if (!(await mayDropDraft())) return;
    await startAndGo("setup", "setup/example");
  };
  const element = page("Welcome", "A venue is your museum, library or shop: its items, its tags and what they have counted.",
    trouble && notice("bad", trouble),
    card("Open a venue", known,
      more("It is somewhere else", html("form", { class: "region", onsubmit },
        field("The venue's folder", path, "In File Explorer, right-click the folder and choose “Copy as path”. Paste that here."),
        actions(html("button", {}, "Open this folder"))))),
    card("Make a new venue",
      text("You need a spreadsheet with a row for each item. Pictures are optional."),
      actions(mainButton("Make a new venue", () => go("setup")), button("Try the example museum", useExample))),
    card("If a laptop was lost",
      text("A venue can be made again from a backup and the copy of its key."),
      actions(button("Recover a venue", recoverVenue))));
  return { element };
}
