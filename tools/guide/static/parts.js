// The names of the guide's data files, and which part of a group holds an item. parts.py deals them out.

/**
 * @typedef {{code: string, content: string}} Language
 * @typedef {object} Guide What the builder wrote into the page.
 * @property {number} id
 * @property {string} edition
 * @property {{count: number, languages: Language[]}} venue
 * @property {any} ranking
 * @property {Record<string, [hash: string, parts: number]>} files
 * @property {string} [showcase] The bundle with the welcome's pictures.
 */

/** @returns {Guide} */
export const readGuide = () => JSON.parse(document.getElementById("guide")?.textContent ?? "");

/** @type {(guide: Guide, group: string, part?: number) => string} */
export const pathOf = (guide, group, part = 0) => `data/${guide.files[group][0]}-${part}.${group === "thumbnails" ? "bin" : "json"}`;

/**
 * The file of this group that has the item, and the item's place in it.
 * @type {(guide: Guide, group: string, number: number) => {path: string, place: number}}
 */
export function locate(guide, group, number) {
  const parts = guide.files[group][1];
  const place = Math.floor(number / parts);
  return { path: pathOf(guide, group, (number + (place * (place + 1)) / 2) % parts), place };
}
