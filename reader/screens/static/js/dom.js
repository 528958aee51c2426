// Builds elements. Strings always become text nodes, so nothing from a catalogue is ever markup.

const LONGEST_FRAME_MS = 500;

const isGiven = (value) => value !== null && value !== undefined && value !== false;
const isShown = (value) => isGiven(value) && value !== "";
const shownOf = (children) => children.flat(Infinity).filter(isShown);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (!isGiven(value)) continue;
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else element.setAttribute(name, value);
  }
  element.append(...shownOf(children));
  return element;
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Texts on one line, which runs in the direction of the first. Each of the others keeps its own. */
export function joined(texts, between = " · ") {
  const [first, ...others] = texts.filter(isShown);
  return first && html("bdi", {}, first, others.map((text) => [between, html("bdi", {}, text)]));
}

/** For work that can wait until the list is on the screen. A hidden tab draws no frame, so time ends the wait too. */
export const afterNextFrame = () =>
  new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, LONGEST_FRAME_MS);
  });

const drawnFrom = new WeakMap();

/**
 * Fills `parent` with `children()`, unless it was last drawn from the same `facts`.
 * The focus goes back to the element with the same `data-key`.
 */
export function redraw(parent, facts, children) {
  const text = JSON.stringify(facts);
  if (drawnFrom.has(parent) && drawnFrom.get(parent) === text) return;
  drawnFrom.set(parent, text);
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...shownOf([children()]));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}
