// Search, and with nothing typed, the rooms and everything on show.

import { html, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { matches } from "../matching.js";
import { button, heading, itemRow } from "../parts.js";

const PAGE_SIZE = 30;
const MOST_ROOM_BUTTONS = 40;

/** `app.search` outlives the view, so that Back finds the list as it was left. */
export function searchView(app) {
  const { search } = app;
  const rooms = html("div", { class: "chips" });
  const count = html("p", { class: "fine", role: "status" }, app.say("search.loading"));
  const results = html("div", {});
  const input = html("input", {
    id: "query", type: "search", dir: "auto", value: search.query, autocomplete: "off", spellcheck: "false", enterkeyhint: "search",
    placeholder: app.say("search.hint"), "aria-label": app.say("search.hint"),
    oninput: () => change({ query: input.value, room: "", pages: 1 }),
    onkeydown: ({ key, isComposing }) => key === "Enter" && !isComposing && input.blur(),
  });
  let cards = null;

  function change(changes) {
    Object.assign(search, changes);
    if (!cards) return;
    const typed = search.query.trim() !== "";
    const found = typed ? matches(cards, search.query) : cards.filter((card) => !search.room || card.room === search.room);
    const shown = found.slice(0, (search.pages ?? 1) * PAGE_SIZE);
    const names = typed ? [] : [...new Set(cards.map((card) => card.room))].filter(Boolean);
    redraw(rooms, [typed, search.room], () => names.length <= MOST_ROOM_BUTTONS && names.map(roomButton));
    count.textContent = app.say(found.length ? "search.found" : "search.nothing", { count: found.length });
    redraw(results, search, () => [
      html("ul", { id: "matches", class: "rows" }, shown.map((card) =>
        html("li", { "data-item": card.id },
          itemRow(app, card, "item", card.away && html("span", { class: "row-reason" }, app.say(`item.${card.away}`)))))),
      found.length > shown.length && button("outlined", app.say("search.more"), () => change({ pages: (search.pages ?? 1) + 1 })),
    ]);
  }

  const roomButton = (room) =>
    html("button", {
      class: "chip", "data-key": room, "aria-pressed": String(room === search.room),
      onclick: () => change({ room: room === search.room ? "" : room, pages: 1 }),
    }, html("bdi", {}, room));

  const ready = app.catalogue.allCards().then((all) => {
    cards = all.filter((card) => card.away !== "retired");
    change({});
  }, () => (count.textContent = app.say("trouble.network.text")));
  const element = html("div", { class: "view search" },
    heading(app.say("tab.search")), html("div", { class: "field" }, icon("search"), input), rooms, count, results);
  return { element, ready };
}
