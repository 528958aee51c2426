// Asks the host which edition it has. The question is the same for every tap.

/** The guide has moved, or has been taken down. */
export const GONE = "gone";

const PATIENCE_MS = 15_000;
const EDITION = /^[\da-f]{12}$/;
/** Any other refusal says that the guide is not there. */
const BUSY = [408, 425, 429];

/** @type {(address: string, cache: RequestCache) => Promise<Response>} */
const ask = (address, cache) => fetch(address, { cache, redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });

/**
 * The edition of the page that the host serves, or GONE. Null if the host can't say just now.
 * This also brings the browser's own copy of the page up to date.
 */
export async function servedEdition() {
  try {
    // A host may lead from "index.html" to its folder, or serve nothing at the folder.
    for (const address of new Set([location.pathname, new URL("./", location.href).pathname])) {
      const response = await ask(address + location.search, "reload");
      if (response.status >= 500 || BUSY.includes(response.status)) return null;
      const edition = response.ok && /data-edition="?(\w+)/.exec(await response.text())?.[1];
      if (edition) return edition;
    }
    return GONE;
  } catch {
    return null;
  }
}

/**
 * Like `servedEdition`, but from a small file.
 * @param {boolean} checksPage Staff may have put a "we have moved" page in the guide's place, and left the rest.
 */
export async function hostsEdition(checksPage) {
  const response = await ask("edition.json", "no-store").catch(() => null);
  if (!response) return null;
  const edition = String((await response.json().catch(() => null))?.edition);
  if (!EDITION.test(edition)) return servedEdition();
  return checksPage && (await servedEdition()) === GONE ? GONE : edition;
}
