// Line icons on a grid of 24.

import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const ICONS = {
  back: "M19 12H5M11 6l-6 6 6 6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  down: "M12 5v14M6 13l6 6 6-6",
  erase: "M9 6h11v12H9l-5.5-6zM11.5 9.5l5 5M16.5 9.5l-5 5",
  info: `${ring(12, 12, 9)}M12 11v5M12 7.8v.1`,
  language: `${ring(12, 12, 9)}M3 12h18M12 3c-5 5-5 13 0 18c5-5 5-13 0-18`,
  link: "M7 17L17 7M9 7h8v8",
  now: `M12 21c-4-4-6.5-7.5-6.5-11a6.5 6.5 0 0 1 13 0c0 3.5-2.5 7-6.5 11z${ring(12, 10, 2)}`,
  onward: "M9 6l6 6-6 6",
  pause: "M7.5 6h2v12h-2zM14.5 6h2v12h-2z",
  play: "M9 6v12l9.5-6z",
  restart: "M5 12a7 7 0 1 0 2.5-5.4L5 9M5 4.5V9h4.5",
  search: `${ring(10.5, 10.5, 6.5)}M15.5 15.5L20 20`,
  settings: `M4 7h9M17 7h3M4 17h3M11 17h9${ring(15, 7, 2)}${ring(9, 17, 2)}`,
  space: "M4 11v4h16v-4",
  stairs: "M3 19h5v-5h4V9h4V5h5",
  star: "M12 3.5l2.6 5.5 6 .8-4.4 4.1 1.1 6L12 17l-5.3 2.9 1.1-6L3.4 9.8l6-.8z",
  timer: `${ring(12, 13.5, 7.5)}M12 9.5v4l2.5 1.5M10 3h4`,
  tours: "M6 21V4M6 5h12l-3 4 3 4H6",
  visit: `${ring(6, 18, 2)}${ring(18, 6, 2)}M8 18h7.5a3 3 0 0 0 0-6h-7a3 3 0 0 1 0-6H16`,
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
  waves: "M7 9.5a5 5 0 0 1 0 5M11.2 7a10 10 0 0 1 0 10M15.5 4.5a15 15 0 0 1 0 15",
  zoom: `${ring(10.5, 10.5, 6.5)}M15.5 15.5L20 20M8 10.5h5M10.5 8v5`,
};

export const icon = (name) =>
  svg("svg", { class: `icon icon-${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
