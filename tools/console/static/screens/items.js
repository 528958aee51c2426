// Finding an item, and closing, promoting or placing it.

import { html, redraw } from "/shared/js/dom.js";
import { get, live, post } from "../api.js";
import { actions, attempt, button, counted, field, floorName, hint, itemRow, number, page, region, rows, select, showFailure } from "../parts.js";
import { placeItem } from "./placing.js";
import { startUndo } from "./review.js";

const FILTERS = [["", "All items"], ["closed", "Closed"], ["promoted", "Promoted"], ["unplaced", "Not on a plan"]];

/** A search box over pages of items. `row` draws one. */
export function itemFinder(row, { withFilter = false } = {}) {
  const query = { words: "", only: "", start: 0 };
  const [count, list, pager] = [html("p", { class: "hint", role: "status" }), region(), region()];
  let isSearching = false;
  let isStale = false;

  // One search at a time, so that fast typing in a large venue does not queue them up.
  async function find(changed = {}) {
    Object.assign(query, changed);
    isStale = true;
    if (isSearching) return;
    isSearching = true;
    try {
      while (isStale) {
        isStale = false;
        const found = await get("items", query);
        if (!isStale) show(found);
      }
    } finally {
      isSearching = false;
    }
  }

  function show({ count: total, page_size: size, items }) {
    const { start } = query;
    if (start && !items.length) return find({ start: Math.max(0, start - size) });
    const part = total > size ? `${number(start + 1)} to ${number(start + items.length)} of ` : "";
    count.textContent = total ? part + counted(total, "item") : "No item fits.";
    redraw(list, items, () => items.length > 0 && rows(items.map(row)));
    const turn = async (by) => {
      await find({ start: start + by });
      count.scrollIntoView({ block: "center" });
    };
    redraw(pager, [start, total], () => total > size && actions(
      button("Previous", () => turn(-size), { disabled: !start }), button("Next", () => turn(size), { disabled: start + size >= total })));
  }

  const search = html("input", { type: "search", oninput: attempt(() => find({ words: search.value, start: 0 })) });
  const filter = withFilter && field("Show", select(FILTERS, "", (only) => find({ only, start: 0 })));
  const refresh = () => find().catch((error) => showFailure(error.message));
  refresh();
  return { element: [html("div", { class: filter && "pair" }, field("Find by name, id or room", search), filter), count, list, pager], refresh };
}

export function itemsScreen({ venue }) {
  let { edition } = venue;
  let editing = Promise.resolve();

  // In turn, since each change starts from the venue as the last one left it.
  function edit(item, changed) {
    editing = editing.catch(() => {}).then(() => post("items/edit", { item: item.id, ...changed }));
    return editing.then(finder.refresh);
  }

  function row(item) {
    const control = (words, key, action) => button(words, action, { "aria-label": `${words}: ${item.name}`, "data-key": `${key} ${item.id}` });
    return itemRow(item, item.floor && floorName(item.floor),
      item.closed && html("span", { class: "badge" }, "Closed"),
      item.promoted && html("span", { class: "badge good" }, "Promoted"),
      html("div", { class: "actions even" },
        control(item.closed ? "Reopen" : "Close", "closed", () => edit(item, { closed: !item.closed })),
        control(item.promoted ? "Unpromote" : "Promote", "promoted", () => edit(item, { promoted: !item.promoted })),
        control(item.place ? "Move" : "Place", "place", () => placeItem(item, live.state.venue, (changed) => edit(item, changed)))));
  }

  const finder = itemFinder(row, { withFilter: true });
  const undo = region();
  const element = page("Items", "A closed item keeps its tag, and is not recommended. A promoted one is recommended as the staff's choice.",
    html("div", { class: "card" }, finder.element),
    hint("Changes here are saved at once. Visitors see them when you publish the guide again, and give lent devices a new pack."), undo);

  function draw(state) {
    if (edition !== state.venue.edition) finder.refresh();
    ({ edition } = state.venue);
    redraw(undo, state.venue.can_undo, () => state.venue.can_undo && actions(button("Undo the last change", startUndo)));
  }
  return { element, draw };
}
