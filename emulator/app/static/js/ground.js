// The map's drawings: rooms, a dot for every item, the crowd's trails, and the visitor's route.

import { html, svg } from "./dom.js";

export const HUES = 6;
const BEND = 0.14;
const ROOM_NAME_PX = 7.5;
const WALK_STEP_MS = 260;

const point = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/** All dots of a colour are one path, so that thousands of items cost no more than a few. */
export function dots(items, className) {
  return svg("path", { class: className, d: items.map((item) => `M${point(item.at)}h0`).join("") });
}

export function ground(rooms, items, view) {
  const byHue = Array.from({ length: HUES }, (_, hue) => items.filter((item) => item.hue === hue));
  return [rooms.map((room) => drawRoom(room, view)), byHue.map((group, hue) => dots(group, `dots hue-${hue}`))];
}

function drawRoom(room, view) {
  const [a, b] = [view.place(room.left, room.top), view.place(room.right, room.bottom)];
  const [x, y, width, height] = [Math.min(a.x, b.x), a.y, Math.abs(b.x - a.x), b.y - a.y];
  const named = height > 48 && width > room.name.length * ROOM_NAME_PX + 16;
  return svg("g", { class: `room hue-${room.hue}` },
    svg("rect", { x, y, width, height, rx: Math.min(16, width / 4, height / 4) }),
    named && svg("text", { x: x + 12, y: y + 19 }, room.name));
}

/** Bends to the right, so that the two directions between a pair of tags stay apart. */
function arc(from, to) {
  const middle = { x: (from.x + to.x) / 2 - (to.y - from.y) * BEND, y: (from.y + to.y) / 2 + (to.x - from.x) * BEND };
  return `M${point(from)}Q${point(middle)} ${point(to)}`;
}

export function trails(steps) {
  // A floor under the scale, so that the first few visitors leave faint trails and not the boldest.
  const most = Math.max(12, ...steps.map((step) => step.visitors));
  return steps.map(({ from, to, visitors }) => {
    const share = visitors / most;
    return svg("path", { d: arc(from.at, to.at), "stroke-width": 1 + 8 * share, opacity: 0.14 + 0.3 * share });
  });
}

export function route(stops, here, next) {
  return [
    stops.slice(1).map((stop, place) => svg("path", { class: "walked", d: arc(stops[place], stop) })),
    here ? next.map((to) => svg("path", { class: "suggested", d: arc(here, to) })) : [],
  ];
}

export function sendWalker(layer, stops) {
  const walker = html("i");
  const frames = stops.map(({ at }) => ({ transform: `translate(${at.x}px, ${at.y}px)`, easing: "ease-in-out" }));
  layer.append(walker);
  walker.animate(frames, stops.length * WALK_STEP_MS).finished.then(() => walker.remove());
}
