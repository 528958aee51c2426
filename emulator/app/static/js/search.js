// Finds items by name, id or room. Choosing one takes the phone to its tag.

import { byId, figure, html, plural, redraw } from "./dom.js";

const MOST_LISTED = 8;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export function startSearch(venue, map, tap) {
  const input = byId("search");
  input.placeholder = `Search ${plural(venue.items.length, "item")}`;
  const index = map.items.map((item) => ({ item, name: folded(item.name), text: folded(`${item.name} ${item.id} ${item.room}`) }));
  let matches = [];
  let active = 0;

  function search() {
    const query = folded(input.value).trim();
    const words = query.split(/\s+/);
    const closeness = ({ item, name }) => (folded(item.id) === query ? 0 : name === query ? 1 : name.startsWith(query) ? 2 : 3);
    const found = query ? index.filter(({ text }) => words.every((word) => text.includes(word))) : [];
    matches = found.map((entry) => [closeness(entry), entry.item]).sort((a, b) => a[0] - b[0]).map((pair) => pair[1]);
    active = 0;
    map.showMatches(matches);
    show(query !== "");
  }

  function show(open) {
    const option = (item, place) =>
      html("li", { id: `match-${place}`, role: "option", "aria-selected": String(place === active), onclick: () => choose(item) },
        html("b", {}, item.name), html("small", {}, [item.room, item.id].filter(Boolean).join(" · ")));
    redraw(byId("matches"), matches.slice(0, MOST_LISTED).map(option));
    const more = matches.length - MOST_LISTED;
    byId("match-count").textContent = !matches.length ? "Nothing matches." : more > 0 ? `${figure(more)} more, lit on the map` : "";
    byId("found").hidden = !open;
    input.setAttribute("aria-expanded", open);
    if (open && matches.length) input.setAttribute("aria-activedescendant", `match-${active}`);
    else input.removeAttribute("aria-activedescendant");
  }

  function clear() {
    input.value = "";
    search();
  }

  function choose(item) {
    clear();
    tap(item.id);
  }

  input.addEventListener("input", search);
  input.addEventListener("focus", () => show(input.value.trim() !== ""));
  input.addEventListener("blur", () => show(false));
  // Keeps the focus in the input, or the list would close before the click.
  byId("found").addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const listed = Math.min(matches.length, MOST_LISTED);
    if (event.isComposing) return;
    if (event.key === "Escape") clear();
    else if (event.key === "Enter" && listed) choose(matches[active]);
    else if ((event.key === "ArrowDown" || event.key === "ArrowUp") && listed) {
      event.preventDefault();
      active = (active + (event.key === "ArrowDown" ? 1 : listed - 1)) % listed;
      show(true);
    }
  });
}
