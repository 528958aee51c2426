// The guide's files: reading them, keeping them on the phone, and moving to a newer edition.
//
// The host must not learn a visitor's route from its log. So everything is downloaded one file at a time, in
// an order that the builder fixed, and a thumbnail waits for its turn. worker.js answers from what is kept.

import { remembering } from "../../../reader/screens/static/js/catalogue.js";
import { afterNextFrame } from "../../../reader/screens/static/js/dom.js";
import { dataPath, fetchFile, fetchOnce, MissingFile, requests } from "./fetching.js";

const PAGE = "./";
const absolute = (path) => new URL(path, location.href).href;

/** The browser's store for this guide. There is none without https, or where storage is blocked. */
async function openStore() {
  try {
    return await caches.open(`tagtrail-guide ${absolute(PAGE)}`);
  } catch {
    return null;
  }
}

export class GuideFiles {
  #guide;
  #store = openStore();
  #downloading = null;
  #isOutdated = false;
  #arrivals = new Map();
  #kept = async (path) => (await this.#store)?.match(path);
  #json = remembering(async (path) => ((!requests.has(path) && (await this.#kept(path))) || (await fetchOnce(path))).json());

  constructor(guide) {
    this.#guide = guide;
  }

  rows = remembering(async (part) =>
    this.#guide.files.rows ? this.read(`rows/${part}.json`) : JSON.parse(document.getElementById("rows").textContent));

  // The screens need these three functions.

  read = async (name) => (name === "venue.json" ? this.#guide.venue : this.#json(this.#pathOf(name)));

  url = (name) => `media/${name}`;

  thumbnail = async ({ number, picture }) => {
    await afterNextFrame();
    if (!this.#guide.files.thumbnails) return this.url(picture.replace(".", ".small."));
    const path = this.#pathOf(`thumbnails/${Math.floor(number / this.#guide.thumbnails_per_file)}.json`);
    if (!(await this.#kept(path))) await this.#arrival(path).promise;
    return (await this.#json(path))[picture];
  };

  /** Fetches what is not on the phone yet, this language first. Says whether the guide now works offline. */
  download(language) {
    this.#downloading ??= this.#downloadAll(language).catch(() => {
      this.#downloading = null;
      return false;
    });
    return this.#downloading;
  }

  /** Says whether the host has a newer guide, and if so, makes it the one that a reload shows. */
  async takeNewerEdition(language) {
    try {
      const { edition, first } = await (await fetch("edition.json", { cache: "no-store" })).json();
      if (edition === this.#guide.edition) return false;
      this.#isOutdated = true;
      await this.#keep([...first[""], ...(first[language.code] ?? [])]);
      return await this.#keepPage(edition, "reload");
    } catch {
      return false;
    }
  }

  async #downloadAll(language) {
    const { files, first, kept } = this.#guide;
    // A guide that has its thumbnails in bundles is in one part, so these do not depend on the item.
    const texts = files.thumbnails ? [...files[`stories/${language.content}`], ...files.plans].map(dataPath) : [];
    const thumbnails = (files.thumbnails ?? []).map(dataPath);
    for (const path of texts) if (!(await this.#kept(path))) await fetchOnce(path);
    const essentials = [...first[""], ...first[language.code], ...texts];
    const isInstalled = await this.#install(essentials).catch(() => false);
    for (const path of thumbnails) {
      if (!(await this.#kept(path))) {
        const response = await fetchOnce(path);
        // A full store must not keep thumbnails off the screen.
        if (isInstalled) await this.#put(path, response).catch(() => {});
      }
      this.#arrival(path).resolve();
    }
    if (!isInstalled) throw new Error("The guide can't be kept");
    const list = this.#pathOf("download.json");
    await this.#keep([list]);
    const { data, pictures } = await this.#json(list);
    await this.#dropAllBut([PAGE, list, ...essentials, ...thumbnails, ...data, ...pictures]);
    await this.#keep([...data, ...(navigator.connection?.saveData ? [] : pictures)]);
    await navigator.serviceWorker.ready;
    return kept !== "nothing";
  }

  /** After this, the next tap opens without the host. Says whether that worked. */
  async #install(essentials) {
    if (!(await this.#store) || !navigator.serviceWorker) return false;
    await this.#keep(essentials);
    if (!(await this.#kept(PAGE)) && !(await this.#keepPage(this.#guide.edition, "force-cache"))) return false;
    await navigator.serviceWorker.register("worker.js");
    return true;
  }

  /** A file that the host lacks does not hold up the rest, but makes this fail in the end. */
  async #keep(paths) {
    const store = await this.#store;
    if (!store) return;
    const have = new Set((await store.keys()).map((request) => request.url));
    let missing = null;
    for (const path of paths) {
      // Another tab may have fetched it in the meantime.
      if (have.has(absolute(path)) || (await this.#kept(path))) continue;
      try {
        await this.#put(path, await (requests.has(path) ? fetchOnce : fetchFile)(path));
      } catch (error) {
        if (!(error instanceof MissingFile)) throw error;
        missing = error;
      }
    }
    if (missing) throw missing;
  }

  async #put(path, response) {
    const store = await this.#store;
    if (!store) return;
    // In private mode, WebKit can lose a file over a reload but keep its entry, and then ignores a new copy.
    if (!(await store.match(path))) await store.delete(path);
    await store.put(path, response);
    if (!(await store.match(path))) throw new Error(`${path} was not kept`);
  }

  async #keepPage(edition, cache) {
    const page = await (await fetch(location.pathname + location.search, { cache })).text();
    if (!page.includes(edition)) return false;
    await this.#put(PAGE, new Response(page, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
    return true;
  }

  /** Drops the files of earlier editions. A tab that still shows one of those must not drop a later one's. */
  async #dropAllBut(paths) {
    if (!(await (await this.#kept(PAGE))?.text())?.includes(this.#guide.edition)) return;
    const store = await this.#store;
    const wanted = new Set(paths.map(absolute));
    for (const request of await store.keys()) if (!this.#isOutdated && !wanted.has(request.url)) await store.delete(request);
  }

  /** Resolved when the download has reached this bundle of thumbnails. */
  #arrival(path) {
    if (!this.#arrivals.has(path)) {
      const arrival = {};
      arrival.promise = new Promise((resolve) => (arrival.resolve = resolve));
      this.#arrivals.set(path, arrival);
    }
    return this.#arrivals.get(path);
  }

  /** From the screens' name for a file, such as cards/en/2.json, to its name on the host. */
  #pathOf(name) {
    const [, folder, part] = /^(.*?)(?:\/(\d+))?\.json$/.exec(name);
    return dataPath(this.#guide.files[folder][part ?? 0]);
  }
}
