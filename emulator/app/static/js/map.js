// The venue's map: what is on it, and the pointer and keys that work it.

import { byId, prefersStillness, redraw } from "./dom.js";
import { HUES, dots, ground, route, sendWalker, trails } from "./ground.js";
import { PHONE_HEIGHT, arrange, markers } from "./markers.js";
import { Viewport } from "./viewport.js";

const CLICK_REACH = 14;
const DROP_REACH = 40;
const DRAG_START = 5;
const MOST_LEADING_MATCHES = 8;
const MOST_LEADING_STOPS = 30;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class VenueMap {
  #element = byId("map");
  #view;
  #tap;
  #rooms;
  #byId;
  #visible = [];
  #headings = [];
  #spots = new Map();
  #visit = { here: undefined, stops: [], next: [] };
  #steps = [];
  #matches = [];
  #cursor;

  constructor(venue, tap) {
    const clusters = new Map([...new Set(venue.items.map((row) => row[2]))].map((name, place) => [name, place % HUES]));
    this.items = venue.items.map(([id, name, cluster, x, y]) =>
      ({ id, name, room: venue.has_rooms ? cluster : "", hue: clusters.get(cluster), x, y }));
    this.#rooms = venue.rooms.map((room) => ({ ...room, name: venue.has_rooms ? room.name : "", hue: clusters.get(room.name) }));
    this.#byId = new Map(this.items.map((item) => [item.id, item]));
    this.#view = new Viewport(venue);
    this.#tap = tap;
    this.#cursor = this.items[0];
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(this.#element);
    this.#listenForZoom();
    this.#listenForPointer();
    this.#element.addEventListener("keydown", (event) => this.#moveCursor(event));
  }

  find(id) {
    return this.#byId.get(id);
  }

  showVisit(screen) {
    const found = (cards) => cards.map((card) => this.find(card.id)).filter(Boolean);
    const here = this.find(screen.here?.id);
    const moved = here && here !== this.#visit.here;
    this.#visit = { here, stops: found(screen.visit), next: found(screen.recommendations) };
    if (moved) this.#moveTo(here);
    else this.#drawMarkers();
  }

  showTrails(steps) {
    this.#steps = steps
      .map(([from, to, visitors]) => ({ from: this.find(from), to: this.find(to), visitors }))
      .filter(({ from, to }) => from && to);
    this.#drawTrails();
  }

  showMatches(items) {
    this.#matches = items;
    this.#drawMarkers();
  }

  showWalks(walks) {
    if (prefersStillness() || !this.#view.width || document.hidden) return;
    for (const walk of walks) sendWalker(byId("walkers"), walk.map((id) => this.find(id)));
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.#element;
    if (!width || (width === this.#view.width && height === this.#view.height)) return;
    const firstTime = !this.#view.width;
    const wasZoomed = this.#view.zoom > 1;
    this.#view.resize(width, height);
    if (firstTime || wasZoomed) this.#view.skipOutliers(this.items);
    this.#drawAll();
  }

  #moveTo(item) {
    this.#cursor = item;
    if (!this.#view.width || this.#view.shows(item.at, 4)) return this.#drawMarkers();
    this.#view.centreOn(item.at);
    this.#drawAll();
  }

  #drawAll() {
    const view = this.#view;
    for (const item of this.items) item.at = view.place(item.x, item.y);
    this.#visible = this.items.filter((item) => view.shows(item.at));
    if (!view.shows(this.#cursor.at)) this.#cursor = this.#visible[0] ?? this.#cursor;
    this.#element.classList.toggle("zoomed", view.zoom > 1);
    this.#element.classList.toggle("dense", this.#visible.length > (view.width * view.height) / 200);
    redraw(byId("ground"), ground(this.#rooms, this.#visible, view));
    this.#headings = [...byId("ground").querySelectorAll("text")].map((text) => text.getBBox());
    this.#drawTrails();
    this.#drawMarkers();
  }

  #drawTrails() {
    if (this.#view.width) redraw(byId("trails"), trails(this.#steps));
  }

  #drawMarkers() {
    if (!this.#view.width) return;
    const { here, stops, next } = this.#visit;
    const matched = new Set(this.#matches);
    const leading = [
      here, ...next, ...stops.slice(-MOST_LEADING_STOPS).reverse(), this.#cursor,
      ...this.#matches.slice(0, MOST_LEADING_MATCHES),
    ];
    this.#spots = arrange(here, leading.filter(Boolean), this.#visible, this.#view);
    const roles = (item) => ({
      here: item === here,
      rank: next.indexOf(item) + 1,
      seen: stops.includes(item),
      matched: matched.has(item),
      cursor: item === this.#cursor,
    });
    const spot = (item) => this.#spotOf(item);
    redraw(byId("markers"), markers(this.#spots, roles, this.#view, this.#headings));
    redraw(byId("route"), dots(this.#matches, "matches"), route(stops.map(spot), here && spot(here), next.map(spot)));
    this.#holdPhone(here ? spot(here) : { x: 0, y: this.#view.height / 2 + 20 });
  }

  #spotOf(item) {
    return this.#spots.get(item) ?? item.at;
  }

  #holdPhone({ x, y }) {
    byId("handset").style.translate = `${Math.min(x, this.#view.width - 40)}px ${Math.max(y, PHONE_HEIGHT)}px`;
    byId("handset").hidden = !this.#view.shows({ x, y }) && !byId("handset").classList.contains("held");
  }

  #pointOf({ clientX, clientY }) {
    const { left, top } = this.#element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** The item of least cost, if any has a cost below the limit. */
  #cheapest(items, cost, limit) {
    let best;
    for (const item of items) {
      const value = cost(item);
      if (value < limit) [best, limit] = [item, value];
    }
    return best;
  }

  #nearest({ x, y }, reach) {
    return this.#cheapest(this.#visible, (item) => Math.hypot(this.#spotOf(item).x - x, this.#spotOf(item).y - y), reach);
  }

  #moveCursor(event) {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const [dx, dy] = ARROWS[event.key];
    const from = this.find(event.target.dataset.item)?.at ?? this.#cursor.at;
    const cost = ({ at }) => {
      const ahead = (at.x - from.x) * dx + (at.y - from.y) * dy;
      const aside = Math.abs((at.x - from.x) * dy - (at.y - from.y) * dx);
      return ahead > 1e-3 ? ahead + 1.5 * aside : Infinity;
    };
    this.#moveTo(this.#cheapest(this.items, cost, Infinity) ?? this.#cursor);
    byId("markers").querySelector("[data-key]").focus({ preventScroll: true });
  }

  #listenForZoom() {
    const zoom = (factor, around) => {
      this.#view.zoomBy(factor, around);
      this.#drawAll();
    };
    const anchor = () => (this.#visit.here && this.#view.shows(this.#visit.here.at) ? this.#visit.here.at : undefined);
    byId("zoom-in").addEventListener("click", () => zoom(2, anchor()));
    byId("zoom-out").addEventListener("click", () => zoom(1 / 2, anchor()));
    byId("zoom-fit").addEventListener("click", () => zoom(0));
    this.#element.addEventListener("wheel", (event) => {
      // A pinch arrives with Ctrl. A plain wheel scrolls the page.
      if (!event.ctrlKey) return;
      event.preventDefault();
      zoom(2 ** Math.max(-0.5, Math.min(0.5, -event.deltaY / 100)), this.#pointOf(event));
    }, { passive: false });
  }

  #listenForPointer() {
    const [map, handset] = [this.#element, byId("handset")];
    let press = null;
    let dragged = false;
    map.addEventListener("pointerdown", (event) => {
      press = event.button === 0 ? { at: this.#pointOf(event), onPhone: handset.contains(event.target) } : null;
      dragged = false;
    });
    map.addEventListener("pointermove", (event) => {
      const at = this.#pointOf(event);
      if (!event.buttons) press = null;
      if (!press) return this.#name(event.target.closest(".marker, #handset") ? null : this.#nearest(at, CLICK_REACH));
      const canDrag = press.onPhone || this.#view.zoom > 1;
      if (!canDrag || (!dragged && Math.hypot(at.x - press.at.x, at.y - press.at.y) < DRAG_START)) return;
      dragged = true;
      map.setPointerCapture(event.pointerId);
      if (press.onPhone) {
        handset.classList.add("held");
        this.#holdPhone(at);
        this.#name(this.#nearest(at, DROP_REACH));
      } else {
        this.#view.pan(at.x - press.at.x, at.y - press.at.y);
        press.at = at;
        this.#name(null);
        this.#drawAll();
      }
    });
    const release = (event) => {
      const carried = press?.onPhone && dragged;
      press = null;
      this.#name(null);
      if (!carried) return;
      handset.classList.remove("held");
      const item = event.type === "pointerup" && this.#nearest(this.#pointOf(event), DROP_REACH);
      if (item) this.#tap(item.id).then(() => this.#drawMarkers());
      else this.#drawMarkers();
    };
    map.addEventListener("pointerup", release);
    map.addEventListener("pointercancel", release);
    map.addEventListener("pointerleave", () => this.#name(null));
    map.addEventListener("click", (event) => {
      if (dragged && event.detail) return;
      const item = this.find(event.target.closest(".marker")?.dataset.item) ?? this.#nearest(this.#pointOf(event), CLICK_REACH);
      if (item) this.#tap(item.id);
    });
  }

  /** Names the item under the pointer, which may be a mere dot. */
  #name(item) {
    const hover = byId("hover");
    hover.hidden = !item;
    this.#element.classList.toggle("pointing", Boolean(item));
    if (!item) return;
    hover.textContent = item.name;
    const { x, y } = this.#spotOf(item);
    const left = Math.max(0, Math.min(this.#view.width - hover.offsetWidth, x - hover.offsetWidth / 2));
    hover.style.translate = `${left}px ${y > this.#view.height - 44 ? y - 40 : y + 14}px`;
  }
}
