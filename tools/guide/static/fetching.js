// Fetching the guide's data. early.js and guide.js are bundled apart, so they share their requests through `window`.

export const requests = (window.guideRequests ??= new Map());

export const readDescription = () => JSON.parse(document.getElementById("guide").textContent);

export const dataPath = (hash) => `data/${hash}.json`;

export class MissingFile extends Error {}

/** A file's name is a hash of its content, so any copy that the browser has is good. */
export async function fetchFile(path) {
  for (const cache of ["force-cache", "reload"]) {
    const response = await fetch(path, { cache });
    const type = response.headers.get("Content-Type") ?? "";
    // Some hosts answer for a missing file with a page of their own, and so does a Wi-Fi login.
    if (response.ok && !type.startsWith("text/html")) return new Response(await response.blob(), { headers: { "Content-Type": type } });
  }
  throw new MissingFile(path);
}

export async function fetchOnce(path) {
  if (!requests.has(path)) {
    requests.set(path, fetchFile(path));
    requests.get(path).catch(() => requests.delete(path));
  }
  return (await requests.get(path)).clone();
}
