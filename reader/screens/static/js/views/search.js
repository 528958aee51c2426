// Search, and with nothing typed, the floors, the rooms and everything on show.

import { html, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { matches } from "../matching.js";
import { button, heading, itemRow } from "../parts.js";

const PAGE_SIZE = 30;
const MOST_PLACE_BUTTONS = 40;

/** `app.search` outlives the view, so that Back finds the list as it was left. */
export function searchView(app) {
  const { search } = app;
  const [floors, rooms] = [html("div", { class: "chips floors" }), html("div", { class: "chips rooms" })];
  const count = html("p", { class: "fine", role: "status" }, app.say("search.loading"));
  const gap = html("p", { class: "fine" });
  const results = html("div", {});
  const input = html("input", {
    id: "query", type: "search", dir: "auto", value: search.query, autocomplete: "off", spellcheck: "false", enterkeyhint: "search",
    placeholder: app.say("search.hint"), "aria-label": app.say("search.hint"),
    oninput: () => change({ query: input.value, floor: "", room: "", pages: 1 }),
    onkeydown: ({ key, isComposing }) => key === "Enter" && !isComposing && input.blur(),
  });
  let cards = null;

  function change(changes) {
    Object.assign(search, changes);
    if (!cards) return;
    const typed = search.query.trim() !== "";
    const onFloor = cards.filter((card) => !search.floor || card.floor === search.floor);
    const found = typed ? matches(cards, search.query) : onFloor.filter((card) => !search.room || card.room === search.room);
    const shown = found.slice(0, (search.pages ?? 1) * PAGE_SIZE);
    const chosen = [typed, search.floor, search.room];
    redraw(floors, chosen, () => !typed && placeButtons("floor", cards));
    redraw(rooms, chosen, () => !typed && placeButtons("room", onFloor));
    count.textContent = app.say(found.length ? "search.found" : "search.nothing", { count: found.length });
    redraw(results, search, () => [
      html("ul", { id: "matches", class: "rows" }, shown.map((card) => html("li", { "data-item": card.id }, itemRow(app, card, "item")))),
      found.length > shown.length && button("outlined", app.say("search.more"), () => change({ pages: (search.pages ?? 1) + 1 })),
    ]);
  }

  function placeButtons(kind, among) {
    const names = [...new Set(among.map((card) => card[kind]))].filter(Boolean);
    return names.length <= MOST_PLACE_BUTTONS && names.map((name) =>
      html("button", {
        class: "chip", "data-key": name, "aria-pressed": String(name === search[kind]),
        onclick: () => change({ room: "", [kind]: name === search[kind] ? "" : name, pages: 1 }),
      }, html("bdi", {}, name)));
  }

  const ready = app.catalogue.onShow().then((found) => {
    cards = found.cards;
    gap.textContent = found.isWhole ? "" : app.say("search.partial");
    change({});
  });
  const element = html("div", { class: "view search" },
    heading(app.say("tab.search")), html("div", { class: "field" }, icon("search"), input), floors, rooms, count, gap, results,
    app.options.keyboard?.(app, input, () => (cards ?? []).map((card) => card.name)));
  return { element, ready };
}
