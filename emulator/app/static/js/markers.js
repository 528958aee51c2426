// The tags on the map that get a button, and the labels that fit. The rest stay dots.

import { classes, html } from "./dom.js";
import { icon } from "./icons.js";

export const PHONE_HEIGHT = 48;
const MOST_BUTTONS = 160;
const RADIUS = 14;
const LABEL_HEIGHT = 18;
const LABEL_WIDTH = 170;
const LABEL_SLACK = 8;
const NARROWEST_LABEL = 52;
const DIRECTIONS = [[1, 0], [0, 1], [-1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1], [1, -1]];
const NUDGES = [[0, 0], ...DIRECTIONS, ...DIRECTIONS.map(([x, y]) => [2 * x, 2 * y])];

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `500 11px ${getComputedStyle(document.body).fontFamily}`;

const box = (x, y, width, height) => ({ x, y, width, height });
const around = ({ x, y }, radius) => box(x - radius, y - radius, 2 * radius, 2 * radius);
const phoneBeside = ({ x, y }) => box(x + 6, Math.max(y, PHONE_HEIGHT) - PHONE_HEIGHT, 30, PHONE_HEIGHT - 14);
const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** A map from item to its position. Leading items always get one, nudged aside if they must be. */
export function arrange(here, leading, visible, view) {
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
    put(item, nearby.find((spot) => view.shows(spot, RADIUS / 2) && isFree(spot)) ?? item.at);
    if (item === here && visible.length > MOST_BUTTONS) taken.push(phoneBeside(spots.get(item)));
  }
  for (const item of visible.length <= MOST_BUTTONS ? visible : []) {
    if (!spots.has(item) && isFree(item.at)) put(item, item.at);
  }
  return spots;
}

/** `roles` gives an item's `{here, rank, seen, matched, cursor}`. Labels keep clear of the rooms' `headings`. */
export function markers(spots, roles, view, headings) {
  const everySpot = [...spots.values()];
  const taken = [...headings, ...everySpot.map((spot) => around(spot, RADIUS - 5))];
  return [...spots].map(([item, spot]) => {
    const role = roles(item);
    if (role.here) taken.push(phoneBeside(spot));
    const widest = role.here || role.rank || role.matched ? LABEL_WIDTH : fairWidth(spot, everySpot);
    const label = placeLabel(item, spot, widest, taken, view);
    if (label) taken.push(label);
    return marker(item, spot, role, label);
  });
}

/** As wide as leaves room for the labels of the neighbours in its row. */
function fairWidth(spot, spots) {
  const row = spots.filter((other) => other !== spot && Math.abs(other.y - spot.y) < LABEL_HEIGHT / 2);
  const gap = Math.min(LABEL_WIDTH, ...row.map((other) => Math.abs(other.x - spot.x)));
  return gap < NARROWEST_LABEL ? LABEL_WIDTH : Math.floor(gap);
}

function placeLabel(item, { x, y }, widest, taken, view) {
  item.labelWidth ??= Math.ceil(ruler.measureText(item.name).width) + 9;
  const width = item.labelWidth <= widest + LABEL_SLACK ? item.labelWidth : widest;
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
    title: label && label.width < item.labelWidth ? item.name : null,
    "data-item": item.id,
    "data-key": cursor && "cursor",
    "aria-label": [item.name, item.room, state].filter(Boolean).join(", "),
  },
  html("span", { class: "disc" }, rank || (seen && !here && icon("check"))),
  html("span", { class: classes({ label: true, spare: !label }), style: labelStyle }, item.name));
}
