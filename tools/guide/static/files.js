// The guide's files, wherever they are: inside the page, in the phone's store, or still on the host.

import { remembering } from "../../../reader/screens/static/js/catalogue.js";
import { afterNextFrame } from "../../../reader/screens/static/js/dom.js";
import { fetchOnce, requests } from "./fetching.js";

const LONGEST_TURN_MS = 20_000;

const inPage = (path) => document.getElementById(path)?.textContent;

/** So that two tabs don't both download a file. A tab that the phone has put to sleep is not waited for long. */
async function inTurn(path, work) {
  let outcome;
  const start = () => (outcome ??= work());
  await navigator.locks?.request(path, { signal: AbortSignal.timeout(LONGEST_TURN_MS) }, start).catch(() => {});
  return start();
}

export class GuideFiles {
  #store;
  #awaited = new Set();
  #arrivals = new Map();

  constructor(store) {
    this.#store = store;
  }

  /**
   * The file, if that takes no new request.
   * @returns {Promise<Response | undefined>}
   */
  async held(path) {
    const body = inPage(path) ?? (await requests.get(path)?.catch(() => undefined));
    return body === undefined ? this.#store.get(path) : new Response(body);
  }

  /**
   * The file, which the visitor is waiting for.
   * @returns {Promise<Response>}
   */
  async get(path) {
    const held = await this.held(path);
    if (held && !requests.has(path)) return held;
    const request = fetchOnce(path, this.#store.isUsable);
    this.#awaited.add(request);
    const blob = await request.finally(() => this.#awaited.delete(request));
    afterNextFrame().then(() => this.keep(path)).catch(() => {});
    return new Response(blob);
  }

  /** @type {(path: string) => Promise<any>} */
  json = remembering(async (path) => {
    const text = inPage(path);
    return text ? JSON.parse(text) : (await this.get(path)).json();
  });

  /**
   * Like `json`, but rejects if the file is not held.
   * @type {(path: string) => Promise<any>}
   */
  heldJson = remembering(async (path) => {
    const response = inPage(path) ? null : await this.held(path);
    if (response === undefined) throw new Error(`${path} has not arrived`);
    return response ? response.json() : this.json(path);
  });

  /** Puts a file into the store, after those that the visitor is waiting for. Says whether there was room. */
  async keep(path) {
    const isKept = Boolean(await this.#store.get(path)) || await inTurn(path, async () => {
      if (!requests.has(path)) await Promise.allSettled(this.#awaited);
      if (await this.#store.get(path)) return true;
      const body = inPage(path) ?? (await fetchOnce(path, this.#store.isUsable));
      return this.#store.put(path, new Response(body));
    });
    if (isKept) requests.delete(path);
    this.#arrival(path).resolve();
    return isKept;
  }

  /**
   * Resolves when this tab has come to the file in the download, or has fetched it out of turn.
   * @returns {Promise<void>}
   */
  arrived(path) {
    return this.#arrival(path).promise;
  }

  #arrival(path) {
    if (!this.#arrivals.has(path)) {
      const arrival = {};
      arrival.promise = new Promise((resolve) => (arrival.resolve = resolve));
      this.#arrivals.set(path, arrival);
    }
    return this.#arrivals.get(path);
  }
}
