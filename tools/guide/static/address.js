// What the address after the `#` means. Apps that pass a link on may add to it, as in `#6?utm_source=x`.

const TAP = /^#[/ ]*(\d{1,9})(?![\dA-Za-z])/;
const ROUTE = /^#([a-z]+)(?:\/(\d{1,9}))?(?![\w/])/;
const ITEM_VIEWS = ["item", "way"];
const OTHER_VIEWS = ["now", "search", "visit", "tours", "welcome"];

/** @typedef {{view: string, number?: number}} Route */

/** @param {string} hash */
const decoded = (hash) => hash.replace(/%([0-7][\da-f])/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));

/**
 * A bare number is a tap on that item. Anything else gives null.
 * @param {string} hash
 */
export function tappedNumber(hash) {
  const digits = TAP.exec(decoded(hash))?.[1];
  return digits === undefined ? null : Number(digits);
}

/**
 * Null if the address names nothing in the guide.
 * @param {string} hash
 * @returns {Route | null}
 */
export function routeOf(hash) {
  const [, view = "", number] = ROUTE.exec(decoded(hash || "#now")) ?? [];
  if (number === undefined) return OTHER_VIEWS.includes(view) ? { view } : null;
  return ITEM_VIEWS.includes(view) ? { view, number: Number(number) } : null;
}

/** @param {Route} route */
export const addressOf = ({ view, number }) => (number === undefined ? `#${view}` : `#${view}/${number}`);
