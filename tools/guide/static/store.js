// The browser's store of this guide's files, from which worker.js answers.
// There is none without https, or where storage or service workers are blocked.

const SCOPE = new URL("./", location.href).href;
const NAME = `tagtrail-guide ${SCOPE}`;

/** Whether a reload would be answered from the store. */
export function hasWorker() {
  try {
    return navigator.serviceWorker.controller?.scriptURL === `${SCOPE}worker.js`;
  } catch {
    return false;
  }
}

export class Store {
  /** False until it is known that there is a store, so that a first visit's list does not wait to find out. */
  isUsable = hasWorker();
  /** @type {Promise<Cache | null> | undefined} */
  #cache;

  /** Starts the worker. Null if files can't be kept. */
  open() {
    this.#cache ??= (async () => {
      if (!hasWorker() && !(await navigator.serviceWorker.register("worker.js"))) return null;
      const cache = await caches.open(NAME);
      this.isUsable = true;
      return cache;
    })().catch(() => {
      // The connection may have been lost, so the next call tries again.
      this.#cache = undefined;
      return null;
    });
    return this.#cache;
  }

  /** @param {string} path */
  async get(path) {
    try {
      return this.isUsable ? await caches.match(path, { cacheName: NAME }) : undefined;
    } catch {
      return undefined;
    }
  }

  /**
   * Says whether it is now kept. It is not if the phone is full.
   * @param {string} path
   * @param {Response} response
   */
  async put(path, response) {
    const cache = await this.open();
    try {
      // In private mode, WebKit can lose a file over a reload but keep its entry, and then ignores a new copy.
      if (!(await cache?.match(path))) await cache?.delete(path);
      await cache?.put(path, response);
      return Boolean(await cache?.match(path));
    } catch {
      return false;
    }
  }

  /** The paths of all that is kept, but the page. */
  async paths() {
    const keys = (await (await this.open())?.keys()) ?? [];
    return keys.map(({ url }) => url.slice(SCOPE.length)).filter(Boolean);
  }

  /** @param {(path: string) => boolean} isWanted */
  async dropAllBut(isWanted) {
    for (const path of await this.paths()) if (!isWanted(path)) await (await this.open())?.delete(path);
  }

  /** Which page a new tab would be given. Both are null for one that an earlier release kept. */
  async page() {
    const headers = (await this.get(SCOPE))?.headers;
    return headers && { edition: headers.get("X-Edition"), language: headers.get("X-Language") };
  }

  /** @type {(text: string, edition: string, language: string) => Promise<boolean>} */
  putPage = async (text, edition, language) => {
    const headers = { "Content-Type": "text/html; charset=utf-8", "X-Edition": edition, "X-Language": language };
    return (await this.put(SCOPE, new Response(text, { headers }))) && Boolean(await navigator.serviceWorker.ready);
  };

  /** After this, the browser asks the host again. */
  async erase() {
    this.#cache = Promise.resolve(null);
    try {
      await caches.delete(NAME);
      const registration = await navigator.serviceWorker.getRegistration(SCOPE);
      if (registration?.scope === SCOPE) await registration.unregister();
    } catch {
      // Storage is blocked, so nothing was kept.
    }
  }
}
