// Small helpers for the sandbox's page. Elements are built as the screens build them, so text stays text.

export { html, svg } from "/screens/js/dom.js";

export const byId = (id) => document.getElementById(id);
export const all = (selector) => [...document.querySelectorAll(selector)];
export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
export const figure = (number) => number.toLocaleString("en");
export const plural = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
export const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");

/** Replaces the children. The focus goes back to the one with the same `data-key`, or else the same `data-item`. */
export function redraw(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (!focused) return;
  const twin = (name) => [...parent.querySelectorAll(`[data-${name}]`)].find((one) => one.dataset[name] === focused.dataset[name]);
  (twin("key") ?? twin("item"))?.focus({ preventScroll: true });
}

/** Wires a row of buttons of which one is pressed. Each has its value in `data-<name>`. Returns the setter. */
export function choice(row, name, chosen) {
  const choose = (value) => {
    for (const button of row.children) button.setAttribute("aria-pressed", button.dataset[name] === value);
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

/** One message at a time. With no text, it takes down the one that is up. */
export function snackbar(text = "") {
  byId("snackbar").textContent = text;
  clearTimeout(snackbarTimer);
  snackbarTimer = setTimeout(() => byId("snackbar").replaceChildren(), SNACKBAR_MS);
}
