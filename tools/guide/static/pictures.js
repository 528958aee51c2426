// Takes pictures out of their bundles. pictures.py describes those.
//
// Only the item on screen may fetch its bundle out of turn. Lists wait for the download, since the bundles of
// three recommendations together would tell the host which item they were made for.

import { afterNextFrame } from "../../../reader/screens/static/js/dom.js";
import { locate } from "./parts.js";

/** @typedef {{number: number, picture: string, bundle?: string}} Card */

const NEW_LINE = 10;

/** @param {string | undefined} hash */
const bundlePath = (hash) => `data/${hash}.bin`;

/**
 * @param {Response} response
 * @returns {Promise<Map<string, Uint8Array<ArrayBuffer>>>}
 */
async function unpack(response) {
  const bytes = new Uint8Array(await response.arrayBuffer());
  let end = bytes.indexOf(NEW_LINE) + 1;
  /** @type {[string, number][]} */
  const index = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return new Map(index.map(([name, length]) => [name, bytes.subarray(end, (end += length))]));
}

/**
 * A data: address, which hosts' policies allow more often than a blob: one.
 * @param {Uint8Array<ArrayBuffer> | undefined} bytes
 * @returns {Promise<string>}
 */
const addressOf = (bytes) =>
  new Promise((resolve, reject) => {
    if (!bytes) return reject(new Error("No such picture"));
    const reader = Object.assign(new FileReader(), { onload: () => resolve(String(reader.result)), onerror: reject });
    reader.readAsDataURL(new Blob([bytes], { type: "image/webp" }));
  });

export class Pictures {
  #guide;
  #files;
  #store;
  /** @type {Map<string, Map<string, Uint8Array<ArrayBuffer>>>} */
  #unpacked = new Map();

  /**
   * @param {import("./parts.js").Guide} guide
   * @param {import("./files.js").GuideFiles} files
   * @param {import("./store.js").Store} store
   */
  constructor(guide, files, store) {
    this.#guide = guide;
    this.#files = files;
    this.#store = store;
  }

  /** @param {Card} card */
  picture = async ({ picture, bundle }) => {
    if (!bundle) return addressOf(undefined);
    try {
      return await addressOf(await this.#fetched(bundlePath(bundle), picture));
    } catch {
      return addressOf(await this.#fromEarlierEdition(picture));
    }
  };

  /** @param {Card} card */
  thumbnail = async ({ number, picture, bundle }) => {
    await afterNextFrame();
    // The welcome's pictures have no card, and are the same for everybody.
    if (!bundle) return addressOf(await this.#fetched(bundlePath(this.#guide.showcase), picture));
    const paths = [bundlePath(bundle), ...(this.#guide.files.thumbnails ? [locate(this.#guide, "thumbnails", number).path] : [])];
    const held = async () => (await this.#held(paths[0], picture)) ?? (paths[1] ? this.#held(paths[1], picture) : undefined);
    return addressOf((await held()) ?? (await Promise.race(paths.map((path) => this.#files.arrived(path))).then(held)));
  };

  /** @type {(path: string, name: string) => Promise<Uint8Array<ArrayBuffer> | undefined>} */
  #held = async (path, name) => {
    const response = !this.#unpacked.has(path) && (await this.#files.held(path));
    if (response) this.#unpacked.set(path, await unpack(response));
    return this.#unpacked.get(path)?.get(name);
  };

  /** @type {(path: string, name: string) => Promise<Uint8Array<ArrayBuffer> | undefined>} */
  #fetched = async (path, name) => {
    if (!this.#unpacked.has(path)) this.#unpacked.set(path, await unpack(await this.#files.get(path)));
    return this.#unpacked.get(path)?.get(name);
  };

  /**
   * The connection may be lost before a new edition's bundles have come. The old ones are kept until they have.
   * A thumbnail will do if there is nothing larger.
   * @param {string} name
   */
  async #fromEarlierEdition(name) {
    let best = new Uint8Array();
    for (const path of await this.#store.paths()) {
      const response = path.endsWith(".bin") && (await this.#store.get(path));
      const found = response && (await unpack(response).catch(() => null))?.get(name);
      if (found && found.length > best.length) best = found;
    }
    return best.length ? best : undefined;
  }
}
