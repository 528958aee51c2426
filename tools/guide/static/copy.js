// The phone's own copy of the guide: downloading it, and changing it for a newer edition.
//
// The host must not learn a visitor's route from its log. So files come one at a time, in an order that
// download.py fixed. The kept page decides which edition a new tab shows, so it is replaced only when that
// edition's texts are all here, and the old edition's files are dropped only after that.

import { MissingFile } from "./fetching.js";
import { servedEdition } from "./host.js";
import { pathOf } from "./parts.js";

/** Up to about 1.4 MB. */
const MOST_THUMBNAIL_PARTS = 16;

/**
 * @typedef {object} Plan What a phone with one language is to keep of one edition.
 * @property {string} page
 * @property {"everything" | "text" | "nothing"} kept
 * @property {string[]} texts
 * @property {string[]} thumbnails
 * @property {string[]} pictures
 * @property {string[]} other_languages
 */

/** @type {(edition: string, code: string) => string} */
const planPath = (edition, code) => `data/${edition}-${code}.json`;

const savesData = () => Boolean(/** @type {{connection?: {saveData?: boolean}}} */ (navigator).connection?.saveData);

class NoRoom extends Error {}

export class Copy {
  #guide;
  #files;
  #store;
  /** The edition that the host has, when it was last asked. */
  #latest = "";
  /** @type {{code: string, saved: Promise<string | undefined>} | null} */
  #download = null;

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

  /**
   * Fetches what the phone lacks of this page's edition. Gives what then works offline: "all", "text" or neither.
   * @param {string} code
   * @param {string} latest The host's edition, or "" if it could not be asked.
   */
  download(code, latest) {
    if (this.#download?.code !== code || (latest && latest !== this.#latest)) {
      this.#latest = latest;
      const download = { code, saved: this.#downloadAll(code) };
      download.saved = download.saved.catch(() => {
        if (this.#download === download) this.#download = null;
        return undefined;
      });
      this.#download = download;
    }
    return this.#download.saved;
  }

  /**
   * Says whether a reload will now show that edition.
   * @param {string} edition
   * @param {string} code
   * @param {boolean} isUrgent This edition can't give a list, so there is no waiting for the other's texts.
   */
  async take(edition, code, isUrgent) {
    this.#latest = edition;
    this.#download = null;
    try {
      if (!(await this.#store.open())) return (await servedEdition()) === edition;
      const kept = await this.#store.page();
      if (kept?.edition === edition) return true;
      /** @type {Plan} */
      const plan = await this.#files.json(planPath(edition, code)).catch((error) =>
        // Every edition has English, but this one may have dropped the visitor's language.
        error instanceof MissingFile ? this.#files.json(planPath(edition, (code = "en"))) : Promise.reject(error));
      if (kept && !isUrgent && !(await this.#keepAll(plan.texts))) return false;
      if (!(await this.#store.putPage(plan.page, edition, code))) throw new NoRoom();
      return true;
    } catch (error) {
      if (!(error instanceof NoRoom) || (await servedEdition()) !== edition) return false;
      // A phone that is too full for both editions is better off with the new one.
      await this.#store.erase();
      return true;
    }
  }

  /** @param {string} code */
  async #downloadAll(code) {
    const { edition, files } = this.#guide;
    const hasStore = await this.#store.open();
    /** @type {Plan} */
    const plan = await this.#files.json(planPath(edition, code));
    const kept = await this.#store.page();
    const isNewest = async () => this.#latest === edition && (await this.#store.page())?.edition === edition;
    if (!kept?.edition || (kept.edition === edition ? kept.language !== code : this.#latest === edition)) {
      if (hasStore) await this.#store.putPage(plan.page, edition, code);
    }
    if (!(await this.#store.page())) {
      // Each tab would have to fetch it all again.
      for (const path of this.#fewThumbnails()) await this.#files.keep(path);
      return undefined;
    }
    const listed = new Set([...plan.texts, ...plan.thumbnails, ...plan.pictures, ...plan.other_languages]);
    const beginnings = [edition, ...Object.values(files).map(([hash]) => hash)].map((hash) => `data/${hash}-`);
    /** @param {string} path */
    const isOwn = (path) => listed.has(path) || beginnings.some((beginning) => path.startsWith(beginning));
    if (await isNewest()) await this.#store.dropAllBut((path) => isOwn(path) || path.endsWith(".bin"));

    const isSparing = savesData();
    const isWanted = () => this.#download?.code === code;
    const hasTexts = await this.#keepAll(plan.texts, isWanted);
    const hasPictures = await this.#keepAll(isSparing ? this.#fewThumbnails() : [...plan.thumbnails, ...plan.pictures], isWanted);
    if (await isNewest()) await this.#store.dropAllBut(isOwn);
    if (!isSparing) await this.#keepAll(plan.other_languages, isWanted);
    // The host may have the rest by the next tap.
    if (!hasTexts || !hasPictures) this.#download = null;
    if (!hasTexts || plan.kept === "nothing") return undefined;
    return plan.kept === "everything" && hasPictures && !(isSparing && plan.pictures.length) ? "all" : "text";
  }

  /** For a phone that does not download the screen-sized pictures: the thumbnails, if they are few. */
  #fewThumbnails() {
    const parts = this.#guide.files.thumbnails?.[1] ?? 0;
    return Array.from({ length: parts <= MOST_THUMBNAIL_PARTS ? parts : 0 }, (_, part) => pathOf(this.#guide, "thumbnails", part));
  }

  /**
   * Says whether they are all kept. A file that the host lacks holds up no other. A lost connection rejects.
   * @param {string[]} paths
   */
  async #keepAll(paths, isWanted = () => true) {
    let isWhole = true;
    for (const path of paths) {
      if (!isWanted()) throw new Error("The download was given up");
      try {
        if (!(await this.#files.keep(path))) throw new NoRoom();
      } catch (error) {
        if (!(error instanceof MissingFile)) throw error;
        isWhole = false;
      }
    }
    return isWhole;
  }
}
