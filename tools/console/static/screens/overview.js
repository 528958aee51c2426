// The state of the tags, the guide and the items, and links to the other pages.

import { html, redraw } from "/shared/js/dom.js";
import { get, post } from "../api.js";
import { counted, hint, keyCard, page, region, showFailure, taskState, text, working } from "../parts.js";
import { guideStatus } from "./publish.js";
import { tagStatus } from "./tags.js";

const tile = (screen, title, ...children) =>
  html("section", { class: "card" }, html("h2", {}, html("a", { href: `#/${screen}` }, title)), children);

export function overviewScreen({ venue, tasks }) {
  const [items, tags, guide] = [region(), region(), region()];
  const failed = (error) => showFailure(error.message);
  tags.append(working("Looking at the tags' records"));
  get("tags").then((status) => redraw(tags, status, () => tagStatus(status)), failed);
  if (!tasks.guide?.running) post("guide/preview").catch(failed);
  const element = page(venue.name, null,
    html("div", { class: "tiles" },
      tile("tags", "Tags", tags),
      tile("publish", "Publish", guide),
      tile("items", "Items", items),
      tile("setup", "Set up", text("Change the show with a new spreadsheet, pictures or floor plans.")),
      tile("devices", "Devices", text("Prepare the readers that you lend, and take in what they have counted.")),
      tile("report", "Report", text("See how visitors moved, month by month."))),
    keyCard(),
    hint(`This venue is kept in ${venue.folder}`));

  function draw(state) {
    redraw(items, state.venue.items, () => text(`${counted(state.venue.items, "item")}. Close, promote or place any of them.`));
    redraw(guide, state.tasks.guide, () => taskState(state.tasks.guide, "Looking at the guide", guideStatus));
  }
  return { element, draw };
}
