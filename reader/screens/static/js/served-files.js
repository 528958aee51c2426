// The screens' source of items and pictures where a server gives content.py's files. The guide has a source of its own.

import { remembering } from "./catalogue.js";

/** @typedef {Record<string, any>} Fields */

/**
 * @param {unknown[]} fields
 * @param {unknown[]} row
 * @returns {Fields}
 */
const recordOf = (fields, row) => Object.fromEntries(row.map((value, at) => [fields[at], value]).filter(([, value]) => value !== 0));

/** @param {string} base The path under which the files lie. */
export function servedFiles(base) {
  /** @type {(name: string) => Promise<any>} */
  const read = remembering(async (/** @type {string} */ name) => {
    const response = await fetch(base + name);
    if (!response.ok) throw new Error(`${name}: ${response.status}`);
    return response.json();
  });

  /**
   * @param {string} kind
   * @returns {(number: number, language: string) => Promise<Fields>}
   */
  const recordsOf = (kind) => async (number, language) => {
    const { part_size: size } = await read("venue.json");
    const table = await read(`${kind}/${language}/${Math.floor(number / size)}.json`);
    return recordOf(table[0], table[1 + (number % size)]);
  };
  const card = recordsOf("cards");
  const url = (/** @type {string} */ name) => `${base}media/${name}`;

  return {
    read,
    card,
    story: recordsOf("stories"),
    /** By number. A source may leave holes for those that it can't have. */
    async allCards(/** @type {string} */ language) {
      return Promise.all(Array.from({ length: (await read("venue.json")).count }, (_, number) => card(number, language)));
    },
    /** Of a plan, the logo, a recording, or a picture at its largest. */
    url,
    picture: async (/** @type {Fields} */ { picture }) => url(picture),
    thumbnail: async (/** @type {Fields} */ { picture }) => url(picture.replace(".", ".small.")),
  };
}
