// The tags on the map that get a button, and the labels that fit. The rest stay dots.

import { classes, html } from "./dom.js";
import { icon } from "./icons.js";

const MOST_BUTTONS = 160;
const RADIUS = 14;
const LABEL_HEIGHT = 18;
const LABEL_WIDTH = 150;
const NUDGES = [[0, 0], ...[1, 2].flatMap((far) => [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]].map(([x, y]) => [x * far, y * far]))];

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `500 12px ${getComputedStyle(document.body).fontFamily}`;

const box = (x, y, width, height) => ({ x, y, width, height });
const around = ({ x, y }, radius) => box(x - radius, y - radius, 2 * radius, 2 * radius);
const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** A map from item to its position. Leading items always get one, nudged aside if they must be. */
export function arrange(leading, visible, view) {
  const spots = new Map();
  const taken = [];
  const put = (item, spot) => {
    spots.set(item, spot);
    taken.push(around(spot, RADIUS));
  };
  const isFree = (spot) => !taken.some((other) => overlap(other, around(spot, RADIUS - 1)));
  for (const item of new Set(leading)) {
    if (!view.shows(item.at)) continue;
    const nearby = NUDGES.map(([dx, dy]) => ({ x: item.at.x + 2 * RADIUS * dx, y: item.at.y + 2 * RADIUS * dy }));
    put(item, nearby.find((spot) => view.shows(spot) && isFree(spot)) ?? item.at);
  }
  for (const item of visible.length <= MOST_BUTTONS ? visible : []) {
    if (!spots.has(item) && isFree(item.at)) put(item, item.at);
  }
  return spots;
}

/** `roles` gives an item's `{here, rank, seen, matched, cursor}`. */
export function markers(spots, roles, view) {
  const taken = [...spots.values()].map((spot) => around(spot, RADIUS - 3));
  return [...spots].map(([item, spot]) => {
    const role = roles(item);
    if (role.here) taken.push(box(spot.x + 6, spot.y - 46, 30, 44)); // The phone stands there.
    const label = placeLabel(item, spot, taken, view);
    if (label) taken.push(label);
    return marker(item, spot, role, label);
  });
}

function placeLabel(item, { x, y }, taken, view) {
  item.labelWidth ??= Math.min(LABEL_WIDTH, Math.ceil(ruler.measureText(item.name).width) + 11);
  const width = item.labelWidth;
  const centred = Math.max(0, Math.min(view.width - width, x - width / 2));
  const middle = y - LABEL_HEIGHT / 2;
  return [[centred, y + RADIUS], [centred, y - RADIUS - LABEL_HEIGHT], [x + RADIUS + 1, middle], [x - RADIUS - 1 - width, middle]]
    .map(([left, top]) => box(left, top, width, LABEL_HEIGHT))
    .find((label) =>
      view.shows(label) && view.shows({ x: label.x + width, y: label.y + LABEL_HEIGHT }) &&
      !taken.some((other) => overlap(other, label)));
}

function marker(item, spot, { here, rank, seen, matched, cursor }, label) {
  const state = here ? "you are here" : rank ? `recommendation ${rank}` : seen && "visited";
  const labelStyle = label && { translate: `${label.x - spot.x}px ${label.y - spot.y}px`, width: `${label.width}px` };
  return html("button", {
    class: classes({ marker: true, [`hue-${item.hue}`]: true, here, recommended: rank, seen, matched }),
    style: { left: `${spot.x}px`, top: `${spot.y}px` },
    tabindex: cursor ? 0 : -1,
    "data-item": item.id,
    "data-key": cursor && "cursor",
    "aria-label": [item.name, item.room, state].filter(Boolean).join(", "),
  },
  html("span", { class: "disc" }, rank || (seen && !here && icon("check"))),
  html("span", { class: classes({ label: true, spare: !label }), style: labelStyle }, item.name));
}
