// The state of the tags, the guide and the items, and links to the other pages.

import { html, joined, redraw } from "/shared/js/dom.js";
import { get, post } from "../api.js";
import { counted, hint, keyCard, notice, number, page, region, showFailure, taskState, text, working } from "../parts.js";
import { guideStatus } from "./publish.js";
import { recoveryCard } from "./recovery.js";
import { tagStatus } from "./tags.js";

const tile = (screen, title, ...children) =>
  html("section", { class: "card" }, html("h2", {}, html("a", { href: `#/${screen}` }, title)), children);

const closedItems = ({ count, names }) =>
  count > 0 && notice("info", `${number(count)} closed: `, joined(names, ", "), count > names.length ? `, and ${number(count - names.length)} more.` : ".");

export function overviewScreen({ venue, tasks }) {
  const [recovery, items, tags, guide, devices] = [region(), region(), region(), region(), region()];
  const failed = (error) => showFailure(error.message);
  tags.append(working("Looking at the tags' records"));
  get("tags").then((status) => redraw(tags, status, () => tagStatus(status)), failed);
  if (!tasks.guide?.running) post("guide/preview").catch(failed);
  const element = page(venue.name, null,
    recovery,
    html("div", { class: "tiles" },
      tile("tags", "Tags", tags),
      tile("publish", "Publish", guide),
      tile("items", "Items", items),
      tile("setup", "Set up", text("Change the show with a new spreadsheet, pictures or floor plans.")),
      tile("devices", "Devices", text("Prepare the devices that you lend, and take in what they have counted."), devices),
      tile("learn", "Learn", text("Improve the suggestions with past sales, loans or visits.")),
      tile("report", "Report", text("See how visitors moved, month by month.")),
      keyCard()),
    hint(`This venue is kept in ${venue.folder}`));

  function draw(state) {
    const { items: count, closed, rekeying, recovering } = state.venue;
    redraw(recovery, recovering, () => recovering && recoveryCard(state));
    redraw(items, [count, closed], () => [text(`${counted(count, "item")}. Close, promote or place any of them.`), closedItems(closed)]);
    redraw(devices, rekeying, () => rekeying && notice("warn", "A change of passwords is unfinished. A stolen device can still write to the tags that are left."));
    redraw(guide, state.tasks.guide, () => taskState(state.tasks.guide, "Looking at the guide", guideStatus));
  }
  return { element, draw };
}
