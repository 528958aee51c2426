// Where an arrow key leads on the map.

import { cheapest } from "./map-layout.js";

/** @typedef {{number: number, x: number, y: number}} Item */

/** @type {Record<string, number[]>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
// Items on the very same spot count as this far apart for each number between them.
const HAIR = 1e-13;

/**
 * The nearest item in the quarter of the map that the arrow points into, or else in that half.
 *
 * Distance is measured along the two axes. Then the arrow whose quarter holds an item always leads nearer to it,
 * so every item can be reached from every other.
 * @param {Item[]} items
 * @param {Item} from
 * @param {string} arrow
 * @returns {Item}
 */
export function itemTowards(items, from, arrow) {
  const [dx, dy] = ARROWS[arrow];
  const within = (/** @type {number} */ spread) => (/** @type {Item} */ item) => {
    const [east, south] = [item.x - from.x + HAIR * (item.number - from.number), item.y - from.y];
    const [ahead, aside] = [east * dx + south * dy, Math.abs(east * dy - south * dx)];
    return ahead > 0 && aside <= spread * ahead ? ahead + aside : Infinity;
  };
  return cheapest(items, within(1)) ?? cheapest(items, within(Infinity)) ?? from;
}
