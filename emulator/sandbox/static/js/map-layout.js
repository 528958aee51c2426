// Where the map's discs and labels go. Nothing that can be clicked is ever drawn over anything else that can.
//
// While there is room, every item in view gets a disc, moved just clear of its neighbours. Otherwise only the
// leading items do (the visitor's place, its recommendations, the keyboard's cursor), and the rest are dots.
// Leading items are always named, at the map's edge if they lie beyond it. What their labels cover is left out.

import { Boxes, around, box, grown } from "./boxes.js";
import { labelShapes } from "./map-labels.js";

const RADIUS = 9;
const DOT_RADIUS = 3;
const MOST_DISCS = 400;
const AREA_FOR_A_DISC = 900;
const ARROW_LENGTH = 9;
const EDGE_MARGIN = 20;
const HANDSET = { width: 20, height: 32 };
const SIDES = [[0, 1], [0, -1], [1, 0], [-1, 0]];
const DIAGONALS = [[1, 1], [-1, 1], [1, -1], [-1, -1]];
const GAPS = [0, 10, 22, 36, 52, 70, 90, 115, 145, 180];
const DOUBTFUL_GAP = 4;
const GOLDEN_ANGLE = 2.39996;

/** Gives `discs`, a Map from item to `{x, y, label, pointsTo}`; `dots`, the items without one; and `handset`, a box. */
export function layOut({ visible, leading, here, textOf, headings, view }) {
  const fitsAll = visible.length <= Math.min(MOST_DISCS, (view.width * view.height) / AREA_FOR_A_DISC);
  const discs = placeDiscs(fitsAll ? visible : [], leading, view);
  const others = [...discs.keys()].filter((item) => !leading.includes(item));
  const shapes = labelShapes([...discs.keys()].map(textOf));
  const discBoxes = (items) => new Boxes(items.map((item) => around(discs.get(item), RADIUS)));
  const [allDiscs, coverable, titles] = [discBoxes([...discs.keys()]), discBoxes(others), new Boxes(headings)];
  // What nothing may cover: the leading discs, and every label once it has a place.
  const kept = discBoxes(leading);
  const isFree = (place) => view.contains(place) && !kept.overlaps(place);
  const isClear = (place) => isFree(place) && !coverable.overlaps(place) && !titles.overlaps(place);

  const centres = [...discs.values()];
  const placesFor = (item, gaps) => {
    const disc = discs.get(item);
    return placesAround(around(disc, RADIUS), narrowEnoughFirst(shapes.get(textOf(item)), disc, centres), gaps);
  };
  const label = (item, place) => {
    if (!place) return;
    // A line says whose label it is, where that could be doubted.
    const needsLine = place.gap > 0 || allDiscs.count(grown(place, DOUBTFUL_GAP)) > 1;
    kept.add((discs.get(item).label = { ...place, needsLine, text: textOf(item) }));
  };

  for (const item of leading) {
    const places = placesFor(item, GAPS);
    const covers = (place) => coverable.count(place) + titles.count(place) + place.gap / 100;
    label(item, places.find(isClear) ?? cheapest(places.filter(isFree), covers));
  }
  for (const item of others) if (kept.overlaps(around(discs.get(item), RADIUS))) discs.delete(item);
  for (const gaps of [[0], GAPS.slice(1, 3)]) {
    for (const item of others) if (discs.has(item) && !discs.get(item).label) label(item, placesFor(item, gaps).find(isClear));
  }
  const start = discs.get(here);
  const anchors = start ? [around(start, RADIUS), start.label].filter(Boolean) : [box(0, view.height / 2, 0, 0)];
  const handset = GAPS.flatMap((gap) => anchors.flatMap((anchor) => placesAround(anchor, [HANDSET], [gap]))).find(isClear);
  if (handset) kept.add(handset);
  const dots = fitsAll ? [] : visible.filter((item) => !discs.has(item) && !kept.overlaps(around(item.at, DOT_RADIUS)));
  return { discs, dots, handset };
}

/** The thing of least cost, if any costs less than the limit. */
export function cheapest(things, cost, limit = Infinity) {
  let best;
  for (const thing of things) {
    const value = cost(thing);
    if (value < limit) [best, limit] = [thing, value];
  }
  return best;
}

/** `everyone` comes first and in a fixed order, so that no disc moves when the leading items change. */
function placeDiscs(everyone, leading, view) {
  const discs = new Map();
  const taken = new Boxes();
  for (const item of new Set([...everyone, ...leading])) {
    const inView = view.shows(item.at);
    const radius = inView ? RADIUS : RADIUS + ARROW_LENGTH;
    const wanted = inView ? item.at : view.edgeTowards(item.at, EDGE_MARGIN);
    for (let turn = 0; !discs.has(item); turn++) {
      const [reach, angle] = [4 * Math.sqrt(turn), GOLDEN_ANGLE * turn];
      const spot = { x: Math.round(wanted.x + reach * Math.cos(angle)), y: Math.round(wanted.y + reach * Math.sin(angle)) };
      const isFree = view.shows(spot, radius) && !taken.overlaps(around(spot, radius));
      if (isFree || reach > view.width) discs.set(item, { ...spot, pointsTo: inView ? null : item.at });
    }
    taken.add(around(discs.get(item), radius));
  }
  return discs;
}

/** Shapes that leave room for the labels of the neighbours in the disc's row come first, widest first. */
function narrowEnoughFirst(shapes, disc, centres) {
  const row = centres.filter((other) => other !== disc && Math.abs(other.y - disc.y) < RADIUS);
  const gap = Math.min(...row.map((other) => Math.abs(other.x - disc.x)));
  return [...shapes.filter(({ width }) => width <= gap), ...shapes.filter(({ width }) => width > gap).reverse()];
}

/** Boxes of these sizes at these distances from the anchor, in order of preference. */
function placesAround(anchor, sizes, gaps) {
  const [x, y] = [anchor.x + anchor.width / 2, anchor.y + anchor.height / 2];
  return gaps.flatMap((gap) =>
    sizes.flatMap(({ width, height }) => {
      const corner = (dx, dy) =>
        [x + dx * (anchor.width / 2 + gap) + ((dx - 1) * width) / 2, y + dy * (anchor.height / 2 + gap) + ((dy - 1) * height) / 2];
      // Above or below, a box may also begin or end where its anchor does, which lets it stand near an edge.
      const flush = [1, -1].flatMap((dy) => [anchor.x, anchor.x + anchor.width - width].map((left) => [left, corner(0, dy)[1]]));
      const corners = [...SIDES.map((side) => corner(...side)), ...flush, ...(gap ? DIAGONALS.map((way) => corner(...way)) : [])];
      return corners.map(([left, top]) => ({ ...box(Math.round(left), Math.round(top), width, height), gap }));
    }));
}
