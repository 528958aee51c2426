// What the map draws: rooms, dots, markers, the crowd's trails and the visitor's route.

import { classes, html, svg } from "./dom.js";
import { icon } from "./icons.js";
import { drawLabel } from "./map-labels.js";

export const HUES = 6;
const BEND = 0.14;
const ROOM_NAME_PX = 7.5;
const WALK_STEP_MS = 260;

const point = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** All dots of a colour are one path, so that thousands of items cost no more than a few. */
export function drawDots(items, matches, seen) {
  const groups = Map.groupBy(items, (item) => (seen.has(item) ? "seen" : matches.has(item) ? "matched" : `hue-${item.hue}`));
  return [...groups].map(([kind, group]) => svg("path", { class: kind, d: group.map((item) => `M${point(item.at)}h0`).join("") }));
}

export function drawRoom(room, view) {
  const [a, b] = [view.place(room.left, room.top), view.place(room.right, room.bottom)];
  const [x, y, width, height] = [Math.min(a.x, b.x), a.y, Math.abs(b.x - a.x), b.y - a.y];
  const named = height > 48 && width > room.name.length * ROOM_NAME_PX + 16;
  return svg("g", { class: `room hue-${room.hue}` },
    svg("rect", { x, y, width, height, rx: Math.min(16, width / 4, height / 4) }),
    named && svg("text", { x: x + 10, y: y + 16 }, room.name));
}

/** A button for an item, with its label if that has a place. */
export function drawMarker(item, { x, y, label, pointsTo }, { here, rank, seen, matched, cursor }) {
  const state = here ? "you are here" : rank ? `recommendation ${rank}` : seen && "visited";
  const text = label && drawLabel(label.text);
  if (label) Object.assign(text.style, { translate: `${label.x - x}px ${label.y - y}px`, width: `${label.width}px` });
  return html("button", {
    class: classes({ marker: true, [`hue-${item.hue}`]: true, here, recommended: rank, seen, matched, beyond: pointsTo }),
    style: { left: `${x}px`, top: `${y}px`, "--towards": `${pointsTo ? Math.atan2(pointsTo.y - y, pointsTo.x - x) : 0}rad` },
    tabindex: cursor ? 0 : -1,
    "data-item": item.id,
    "data-key": cursor && "cursor",
    "aria-label": [item.title, item.room, state, pointsTo && "beyond the edge"].filter(Boolean).join(", "),
  },
  html("span", { class: "disc" }, rank || (seen && !here && icon("check"))), text);
}

/** Joins a disc to its label. */
export function drawLabelLine({ x, y, label }) {
  if (!label?.needsLine) return null;
  const end = { x: clamp(x, label.x + 2, label.x + label.width - 2), y: clamp(y, label.y + 2, label.y + label.height - 2) };
  return svg("path", { class: "label-line", d: `M${x} ${y}L${point(end)}` });
}

/** Bends to the right, so that the two directions between a pair of tags stay apart. */
function arc(from, to) {
  const middle = { x: (from.x + to.x) / 2 - (to.y - from.y) * BEND, y: (from.y + to.y) / 2 + (to.x - from.x) * BEND };
  return `M${point(from)}Q${point(middle)} ${point(to)}`;
}

export function drawTrails(steps) {
  // The scale has a minimum, so that the first few visitors leave faint trails and not the boldest.
  const most = Math.max(12, ...steps.map((step) => step.visitors));
  return steps.map(({ from, to, visitors }) => {
    const share = visitors / most;
    return svg("path", { d: arc(from, to), "stroke-width": 1 + 8 * share, opacity: 0.14 + 0.3 * share });
  });
}

export function drawRoute(stops, here, next) {
  return [
    stops.slice(1).map((stop, place) => svg("path", { class: "walked", d: arc(stops[place], stop) })),
    here ? next.map((to) => svg("path", { class: "suggested", d: arc(here, to) })) : [],
  ];
}

export function animateWalk(layer, stops) {
  const walker = html("i");
  const frames = stops.map(({ x, y }) => ({ transform: `translate(${x}px, ${y}px)`, easing: "ease-in-out" }));
  layer.append(walker);
  walker.animate(frames, stops.length * WALK_STEP_MS).finished.then(() => walker.remove());
}
