// The venue's map: what is on it, and what lies at a point. map-input.js works it by pointer and keys.

import { byId, prefersStillness, redraw } from "./dom.js";
import { HUES, animateWalk, drawDots, drawLabelLine, drawMarker, drawRoom, drawRoute, drawTrails } from "./map-drawing.js";
import { cheapest, layOut } from "./map-layout.js";
import { Viewport } from "./viewport.js";

const AREA_FOR_A_LARGE_DOT = 200;
const CLOSEST_CLICKABLE_DOTS = 5;

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export class VenueMap {
  element = byId("map");
  items;
  byNumber;
  view;
  #rooms;
  #byId;
  #visible = [];
  #headings = [];
  #layout = { discs: new Map(), dots: [] };
  #visit = { here: undefined, stops: [], next: [] };
  #steps = [];
  #matches = new Set();
  #highlighted;
  #cursor;

  constructor(venue) {
    const hues = new Map([...new Set(venue.items.map((item) => item.room))].map((name, place) => [name, place % HUES]));
    this.items = venue.items.map((item) => ({ ...item, hue: hues.get(item.room) }));
    this.#rooms = venue.rooms.map((room) => ({ ...room, hue: hues.get(room.name) ?? 0 }));
    this.#byId = new Map(this.items.map((item) => [item.id, item]));
    this.byNumber = new Map(this.items.map((item) => [item.number, item]));
    this.view = new Viewport(venue);
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(this.element);
  }

  find(id) {
    return this.#byId.get(id);
  }

  /** Takes item numbers. Those that the map lacks, such as retired items, are left out. */
  showVisit(here, stops, next) {
    const summary = JSON.stringify([here, stops, next]);
    if (summary === this.#visit.summary) return;
    const found = (numbers) => numbers.map((number) => this.byNumber.get(number)).filter(Boolean);
    const before = this.#visit.here;
    this.#visit = { here: this.byNumber.get(here), stops: found(stops), next: found(next), summary };
    // The cursor's item is named, so it must not stay behind when a visit ends.
    if (this.#visit.here !== before) this.moveCursorTo(this.#visit.here);
    else this.drawMarkers();
  }

  showTrails(steps) {
    this.#steps = steps.filter(([from, to]) => this.byNumber.has(from) && this.byNumber.has(to));
    this.#drawTrails();
  }

  showMatches(items, highlighted) {
    [this.#matches, this.#highlighted] = [new Set(items), highlighted];
    this.drawMarkers();
  }

  showWalks(walks) {
    if (prefersStillness() || !this.view.width || document.hidden) return;
    for (const walk of walks) animateWalk(byId("walkers"), walk.map((number) => this.spotOf(this.byNumber.get(number))));
  }

  moveCursorTo(item) {
    this.#cursor = item;
    if (!item || !this.view.width || this.view.shows(item.at)) return this.drawMarkers();
    this.view.centreOn(item.at);
    this.drawAll();
  }

  /** Around a point, or else around the visitor if they are in view. */
  zoomBy(factor, point) {
    const here = this.#visit.here?.at;
    this.view.zoomBy(factor, point ?? (here && this.view.shows(here) ? here : undefined));
    this.drawAll();
  }

  spotOf(item) {
    return this.#layout.discs.get(item) ?? item.at;
  }

  /** The drawn item nearest to a point, if it is within reach. */
  nearest(point, reach) {
    const { discs, dots } = this.#layout;
    return cheapest([...discs.keys(), ...dots], (item) => distance(this.spotOf(item), point), reach);
  }

  /** Whether its dot is too close to another for a click to tell them apart. */
  isCrowded(item) {
    const { discs, dots } = this.#layout;
    return !discs.has(item) && dots.some((other) => other !== item && distance(other.at, item.at) < CLOSEST_CLICKABLE_DOTS);
  }

  drawAll() {
    const { view } = this;
    for (const item of this.items) item.at = view.place(item.x, item.y);
    this.#visible = this.items.filter((item) => view.shows(item.at));
    if (this.#cursor && !view.shows(this.#cursor.at)) this.#cursor = undefined;
    this.element.classList.toggle("zoomed", view.zoom > 1);
    this.element.classList.toggle("dense", this.#visible.length > (view.width * view.height) / AREA_FOR_A_LARGE_DOT);
    redraw(byId("rooms"), this.#rooms.map((room) => drawRoom(room, view)));
    this.#headings = [...byId("rooms").querySelectorAll("text")].map((text) => text.getBBox()).filter((one) => view.shows(one));
    this.drawMarkers();
    this.#drawTrails();
  }

  drawMarkers() {
    // While its pane is hidden nothing can be measured. `#resize` draws when it is back.
    if (!this.view.width || !this.element.clientWidth) return;
    const { here, stops, next } = this.#visit;
    const leading = [...new Set([here, ...next, this.#highlighted, this.#cursor].filter(Boolean))];
    const textOf = (item) => (next.includes(item) ? `${next.indexOf(item) + 1}.\u00a0${item.title}` : item.title);
    const layOutWith = (items) =>
      layOut({ visible: this.#visible, leading: items, here, textOf, headings: this.#headings, view: this.view });
    this.#layout = layOutWith(leading);
    // The Tab key needs a button to land on.
    if (!this.#layout.discs.size) this.#layout = layOutWith([this.#visible[0] ?? this.items[0]]);
    const { discs, dots, handset } = this.#layout;
    const [cursor, seen] = [this.#cursor ?? discs.keys().next().value, new Set(stops)];
    const roles = (item) => ({
      here: item === here,
      rank: next.indexOf(item) + 1,
      seen: seen.has(item),
      matched: this.#matches.has(item),
      cursor: item === cursor,
    });
    const spot = (item) => this.spotOf(item);
    redraw(byId("markers"), [...discs].map(([item, disc]) => drawMarker(item, disc, roles(item))));
    redraw(byId("dots"), drawDots(dots, this.#matches, seen));
    redraw(byId("route"), drawRoute(stops.map(spot), here && spot(here), next.map(spot)), [...discs.values()].map(drawLabelLine));
    byId("handset").hidden = !handset;
    if (handset) byId("handset").style.translate = `${handset.x}px ${handset.y}px`;
  }

  #drawTrails() {
    if (!this.view.width) return;
    const spot = (number) => this.spotOf(this.byNumber.get(number));
    redraw(byId("trails"), drawTrails(this.#steps.map(([from, to, visitors]) => ({ from: spot(from), to: spot(to), visitors }))));
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width) return;
    const firstTime = !this.view.width;
    this.view.resize(width, height);
    if (firstTime) this.view.skipOutliers(this.items);
    this.drawAll();
  }
}
