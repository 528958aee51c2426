// Finds items by name, id or room. Choosing one takes the phone to its tag.

import { matches } from "/screens/js/matching.js";
import { byId, html, plural } from "./dom.js";

const LISTED_AT_ONCE = 50;
const KEY_STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };

export function startSearch(map, tap) {
  const [input, list] = [byId("search"), byId("matches")];
  input.placeholder = `Search ${plural(map.items.length, "item")}`;
  let found = [];
  let active = 0;

  function search() {
    found = input.value.trim() ? matches(map.items, input.value) : [];
    list.replaceChildren();
    byId("match-count").textContent = found.length ? `${plural(found.length, "item")}, lit on the map` : "Nothing matches.";
    open(true);
    activate(0);
  }

  /** The list grows as it is scrolled, so that thousands of matches cost nothing at first. */
  function listMore() {
    const start = list.children.length;
    list.append(...found.slice(start, start + LISTED_AT_ONCE).map((item, offset) =>
      html("li", { id: `match-${start + offset}`, role: "option", "aria-selected": "false", onclick: () => choose(item) },
        html("b", { dir: "auto" }, item.name), html("small", {}, [item.room, item.id].filter(Boolean).join(" · ")))));
  }

  function activate(place) {
    list.children[active]?.setAttribute("aria-selected", "false");
    active = place;
    if (active >= list.children.length) listMore();
    map.showMatches(found, found[active]);
    if (!found.length) return input.removeAttribute("aria-activedescendant");
    list.children[active].setAttribute("aria-selected", "true");
    list.children[active].scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", `match-${active}`);
  }

  function open(wanted) {
    byId("found").hidden = !wanted || !input.value.trim();
    input.setAttribute("aria-expanded", !byId("found").hidden);
  }

  function clear() {
    input.value = "";
    search();
  }

  function choose(item) {
    clear();
    tap(item);
  }

  input.addEventListener("input", search);
  input.addEventListener("focus", () => open(true));
  input.addEventListener("blur", () => open(false));
  list.addEventListener("scroll", () => list.scrollTop + 2 * list.clientHeight > list.scrollHeight && listMore());
  // Keeps the focus in the input, or the list would close before the click.
  byId("found").addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") clear();
    else if (event.key === "Enter" && found.length) choose(found[active]);
    else if (event.key in KEY_STEPS && found.length) {
      event.preventDefault();
      activate(Math.max(0, Math.min(found.length - 1, active + KEY_STEPS[event.key])));
    }
  });
}
