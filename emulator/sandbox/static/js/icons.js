// Line icons on a grid of 24.

import { all, svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  waves: "M6.5 9.5a5 5 0 0 1 0 5M10.7 7a10 10 0 0 1 0 10M15 4.5a15 15 0 0 1 0 15",
  battery: "M8 6h8v14H8zM11 4h2M10 11h4v7h-4zM12 12v5",
  search: `${ring(10.5, 10.5, 6)}M15 15l5 5`,
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
  fit: "M5 9V5h4M15 5h4v4M19 15v4h-4M9 19H5v-4",
  people: `${ring(9, 8, 3)}M3 19a6 5 0 0 1 12 0M16 5.2a3 3 0 0 1 0 5.6M18 14.5a5 5 0 0 1 3 4.5`,
  check: "M5 12.5l4.5 4.5L19 7.5",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));

export function drawIcons() {
  for (const element of all("[data-icon]")) element.prepend(icon(element.dataset.icon));
}
