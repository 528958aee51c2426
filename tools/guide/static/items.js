// Each item's row, card and story. items.py describes the files.

import { locate } from "./parts.js";

/** @typedef {Record<string, any>} Fields */

/** @type {(table: any[], place: number) => Fields} */
function recordAt(table, place) {
  /** @type {Fields} */
  const record = {};
  let row = place + 1;
  while (table[row] === 0) row -= 1;
  table[row].forEach((/** @type {unknown} */ value, /** @type {number} */ at) => value === 0 || (record[table[0][at]] = value));
  return record;
}

export class Items {
  #guide;
  #files;
  /** @type {Map<string, {code: string, numbers: number[], cards: any[]}>} The files of taps that have been read. */
  #taps = new Map();

  /**
   * @param {import("./parts.js").Guide} guide
   * @param {import("./files.js").GuideFiles} files
   */
  constructor(guide, files) {
    this.#guide = guide;
    this.#files = files;
  }

  /**
   * Null for an item that is newer than this edition.
   * @type {(number: number, code: string) => Promise<string | null>}
   */
  row = async (number, code) => {
    if (number >= this.#guide.venue.count) return null;
    const { path, place } = locate(this.#guide, "rows", number);
    const rows = await this.#largePart(path, code);
    return rows ? rows[place] : this.#readTap(number, code);
  };

  /** @type {(number: number, code: string) => Promise<Fields | undefined>} */
  card = async (number, code) => {
    const brought = this.#cardInTaps(number, code);
    if (brought) return brought;
    const { path, place } = locate(this.#guide, `cards/${code}`, number);
    const cards = await this.#largePart(path, code);
    if (cards) return recordAt(cards, place);
    await this.#readTap(number, code);
    return this.#cardInTaps(number, code);
  };

  /**
   * By number, with holes where a part can't be had. Everybody who searches asks for the same files.
   * @type {(code: string) => Promise<Fields[]>}
   */
  allCards = async (code) => {
    const places = Array.from({ length: this.#guide.venue.count }, (_, number) => locate(this.#guide, `cards/${code}`, number));
    const paths = [...new Set(places.map(({ path }) => path))];
    const tables = new Map(await Promise.all(paths.map(async (path) => /** @type {const} */ ([path, await this.#files.json(path).catch(() => null)]))));
    if (![...tables.values()].some(Boolean)) throw new Error("No card has arrived");
    /** @type {Fields[]} */
    const cards = [];
    places.forEach(({ path, place }, number) => tables.get(path) && (cards[number] = recordAt(tables.get(path), place)));
    return cards;
  };

  /** @type {(number: number, code: string) => Promise<Fields>} */
  story = async (number, code) => {
    const { path, place } = locate(this.#guide, `stories/${code}`, number);
    return recordAt(await this.#files.json(path), place);
  };

  /**
   * A large venue's tap does not fetch these, and gets null until the download has brought them.
   * @param {string} path
   * @param {string} code
   */
  #largePart(path, code) {
    return this.#guide.files[`taps/${code}`] ? this.#files.heldJson(path).catch(() => null) : this.#files.json(path);
  }

  /**
   * Gives the item's row, and notes the cards that come with it.
   * @param {number} number
   * @param {string} code
   */
  async #readTap(number, code) {
    const { path, place } = locate(this.#guide, `taps/${code}`, number);
    const { rows, numbers, cards } = await this.#files.json(path);
    this.#taps.set(path, { code, numbers, cards });
    return rows[place];
  }

  /**
   * @param {number} number
   * @param {string} code
   */
  #cardInTaps(number, code) {
    const tap = [...this.#taps.values()].find((each) => each.code === code && each.numbers.includes(number));
    return tap && recordAt(tap.cards, tap.numbers.indexOf(number));
  }
}
