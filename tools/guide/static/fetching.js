// Fetching from the host. early.js and guide.js are bundled apart, so they share their requests through `window`.

/** @type {Map<string, Promise<Blob>>} */
export const requests = (window.guideRequests ??= new Map());

export class MissingFile extends Error {}

/** A file's name is a hash of its content, so any copy that the browser has is good. */
async function fetchFile(path, willBeKept) {
  // The browser's own cache would hold on to a second copy, even after the file is withdrawn.
  for (const cache of willBeKept ? ["no-store"] : ["force-cache", "reload"]) {
    const response = await fetch(path, { cache });
    // Some hosts answer for a missing file with a page of their own, and so does a Wi-Fi login.
    if (response.ok && !response.headers.get("Content-Type")?.startsWith("text/html")) return response.blob();
  }
  throw new MissingFile(path);
}

/** @returns {Promise<Blob>} */
export function fetchOnce(path, willBeKept = false) {
  if (!requests.has(path)) {
    requests.set(path, fetchFile(path, willBeKept));
    requests.get(path).catch(() => requests.delete(path));
  }
  return requests.get(path);
}
