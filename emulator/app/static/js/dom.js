// Builds elements. Strings always become text nodes, so no name from a catalogue or a tag is ever markup.

export const byId = (id) => document.getElementById(id);
export const all = (selector) => [...document.querySelectorAll(selector)];
export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const figure = (number) => number.toLocaleString("en");
export const plural = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
export const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");

const isShown = (value) => value !== null && value !== undefined && value !== false;

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (!isShown(value)) continue;
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(isShown));
  return element;
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replaces the children. Focus goes back to the one with the same `data-key`, and the answer says if it was lost. */
export function redraw(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  parent.replaceChildren(...children.flat(Infinity).filter(isShown));
  const twin = focused && [...parent.querySelectorAll("[data-key]")].find((one) => one.dataset.key === focused.dataset.key);
  if (twin) twin.focus({ preventScroll: true });
  return Boolean(focused && !twin);
}

/** Wires a row of buttons of which one is pressed. Each has its value in `data-<name>`. Returns the setter. */
export function choice(row, name, chosen, attribute = "aria-pressed") {
  const choose = (value) => {
    for (const button of row.children) button.setAttribute(attribute, button.dataset[name] === value);
    chosen(value);
  };
  for (const button of row.children) button.addEventListener("click", () => choose(button.dataset[name]));
  return choose;
}

export function speak(text) {
  if (byId("spoken").textContent !== text) byId("spoken").textContent = text;
}

const SNACKBAR_MS = 5000;
let snackbarTimer;

export function snackbar(text) {
  byId("snackbar").textContent = text;
  clearTimeout(snackbarTimer);
  snackbarTimer = setTimeout(() => byId("snackbar").replaceChildren(), SNACKBAR_MS);
}
