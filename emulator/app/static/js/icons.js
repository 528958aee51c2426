// Line icons on a grid of 24.

import { all, svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const WAVES = "M6.5 9.5a5 5 0 0 1 0 5M10.7 7a10 10 0 0 1 0 10M15 4.5a15 15 0 0 1 0 15";

const PATHS = {
  waves: WAVES,
  "waves-off": `${WAVES}M3 4l17 16`,
  battery: "M8 6h8v14H8zM11 4h2M10 11h4v7h-4zM12 12v5",
  compass: `${ring(12, 12, 9)}M15.5 8.5l-2 5-5 2 2-5z`,
  route: `${ring(6, 18, 2)}${ring(18, 6, 2)}M8 18h7.5a3 3 0 0 0 0-6h-7a3 3 0 0 1 0-6H16`,
  sliders: `M4 7h9M17 7h3M4 17h3M11 17h9${ring(15, 7, 2)}${ring(9, 17, 2)}`,
  search: `${ring(10.5, 10.5, 6)}M15 15l5 5`,
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
  fit: "M5 9V5h4M15 5h4v4M19 15v4h-4M9 19H5v-4",
  people: `${ring(9, 8, 3)}M3 19a6 5 0 0 1 12 0M16 5.2a3 3 0 0 1 0 5.6M18 14.5a5 5 0 0 1 3 4.5`,
  play: "M8 5.5v13l10-6.5z",
  restart: "M5 12a7 7 0 1 0 2.5-5.4L5 9M5 4.5V9h4.5",
  bin: "M5 7h14M10 4h4M7 7l.7 13h8.6L17 7M10.5 11v5M13.5 11v5",
  check: "M5 12.5l4.5 4.5L19 7.5",
  pin: `M12 21c-4-4-6.5-7.5-6.5-11a6.5 6.5 0 0 1 13 0c0 3.5-2.5 7-6.5 11z${ring(12, 10, 2)}`,
  link: "M14 5h5v5M19 5l-8 8M17 14v5H5V7h5",
  star: "M12 3.5l2.6 5.5 6 .8-4.4 4.1 1.1 6L12 17l-5.3 2.9 1.1-6L3.4 9.8l6-.8z",
  timer: `${ring(12, 13.5, 7.5)}M12 9.5v4l2.5 1.5M10 3h4`,
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
  question: `${ring(12, 12, 9)}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7 .4-1 .9-1 1.7M12 16.8v.1`,
  info: `${ring(12, 12, 9)}M12 11v5M12 7.8v.1`,
  tag: `M4 4h8l8 8-8 8-8-8z${ring(8.5, 8.5, 0.6)}`,
  plug: "M9 3v5M15 3v5M6.5 8h11v4a5.5 5.5 0 0 1-11 0zM12 17.5V21",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));

export function drawIcons() {
  for (const element of all("[data-icon]")) element.prepend(icon(element.dataset.icon));
}
