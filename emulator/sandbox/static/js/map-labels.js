// The sizes that an item's whole name can take when it wraps. The browser measures them, so any script works.

import { byId, html } from "./dom.js";

const WIDTHS = [200, 132, 104, 86, 72, 56];
const MOST_LINES = 4;
const LINE_HEIGHT = 13;
const PADDING = 4;

const measured = new Map();

export const drawLabel = (text) => html("span", { class: "label", dir: "auto" }, text);

/** A Map from text to its sizes, widest first. New texts are measured together, in one layout of the page. */
export function labelShapes(texts) {
  const samples = texts.filter((text) => !measured.has(text)).map((text) => [text, WIDTHS.map((width) => sample(text, width))]);
  byId("label-samples").replaceChildren(...samples.flatMap(([, labels]) => labels));
  for (const [text, labels] of samples) {
    const sizes = labels.map(size);
    const isNew = ({ width }, place) => width < sizes[place - 1].width;
    measured.set(text, sizes.filter((one, place) => !place || (isNew(one, place) && one.height < (MOST_LINES + 1) * LINE_HEIGHT)));
  }
  byId("label-samples").replaceChildren();
  return measured;
}

function sample(text, width) {
  const label = drawLabel(text);
  // Only the widest shape may break inside a word.
  Object.assign(label.style, { width: `${width}px`, overflowWrap: width === WIDTHS[0] ? "anywhere" : "normal" });
  return label;
}

function size(label) {
  const text = document.createRange();
  text.selectNodeContents(label);
  return { width: Math.ceil(text.getBoundingClientRect().width) + 2 * PADDING, height: label.offsetHeight };
}
