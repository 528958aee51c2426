// Files and folders that are dropped or chosen, and sending them to the server.

import { html, redraw } from "/shared/js/dom.js";
import { put } from "./api.js";
import { actions, attempt, button, counted, hint, liveRegion, more, bullets, notice, number, working } from "./parts.js";

const AT_ONCE = 3;
const MOST_NAMED = 50;
const SYSTEM_FILE = /(^|\/)(\.|~\$|thumbs\.db$|desktop\.ini$)/i;

async function filesIn(entry) {
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await new Promise((...ends) => entry.file(...ends)) }];
  const reader = entry.createReader();
  const found = [];
  // A folder's entries come a hundred at a time.
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    found.push(...(await Promise.all(batch.map(filesIn))));
  }
  return found.flat();
}

async function droppedFiles({ items }) {
  const found = [...items].filter((item) => item.kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? filesIn(entry) : { path: item.getAsFile().name, file: item.getAsFile() };
  });
  return (await Promise.all(found)).flat();
}

/** A button that opens the system's window for choosing files. `kind` has the attributes of the input. */
export function chooser(words, kind, take, attributes = {}) {
  const input = html("input", { type: "file", hidden: true, ...kind });
  input.addEventListener("change", attempt(async () => {
    const files = [...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
    input.value = "";
    if (files.length) await take(files);
  }));
  return [button(words, () => input.click(), attributes), input];
}

/** Gives a sentence about each file that was left out. */
async function sendAll(path, files, limits, progress) {
  const waiting = [...files].reverse();
  const refused = [];
  const drop = Date.now();
  let done = 0;
  const sendSome = async () => {
    for (let next; (next = waiting.pop()); progress(++done)) {
      if (next.file.size > limits.megabytes * 1e6) refused.push(`${next.path}: It is over ${limits.megabytes} MB.`);
      else await put(path, { path: next.path, drop }, next.file).catch((error) => refused.push(`${next.path}: ${error.message}`));
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, sendSome));
  return refused;
}

/** `before` is given the files ahead of the sending, and `after` is told whether every file arrived. */
export function dropZone({ path, words, choosers, limits, before, after }) {
  const status = liveRegion();
  const keepPage = (event) => event.preventDefault();
  let earlier = Promise.resolve();

  async function send(given) {
    const seen = new Map();
    // Files from different folders can come under one name, and none may replace another.
    const files = given.filter(({ path }) => !SYSTEM_FILE.test(path)).map(({ path, file }) => {
      seen.set(path, (seen.get(path) ?? 0) + 1);
      return { path: seen.get(path) > 1 ? `${seen.get(path)}/${path}` : path, file };
    });
    const bytes = files.reduce((sum, { file }) => sum + file.size, 0);
    if (!files.length) throw new Error("There is no file in that.");
    if (files.length > limits.files || bytes > limits.gigabytes * 1e9) {
      throw new Error(`That is too much. The limit is ${number(limits.files)} files and ${limits.gigabytes} GB in all.`);
    }
    await before(files);
    const progress = (done) => {
      const shown = working(`Copying ${counted(files.length, "file")}. Stay on this page.`, done, files.length);
      redraw(status, [files.length, Math.floor((100 * done) / files.length)], () => shown);
    };
    progress(0);
    window.addEventListener("beforeunload", keepPage);
    const refused = await sendAll(path, files, limits, progress);
    window.removeEventListener("beforeunload", keepPage);
    const [first, ...others] = refused;
    redraw(status, refused, () => first && notice("warn", `Left out ${first}`,
      others.length > 0 && more(`And ${number(others.length)} more`, bullets(others.slice(0, MOST_NAMED)))));
    await after(!first);
  }

  const take = (files) => (earlier = earlier.catch(() => {}).then(() => send(files)));
  const takesMany = choosers.some(([, kind]) => kind.multiple || kind.webkitdirectory);
  const zone = html("div", { class: "drop" },
    html("p", {}, words),
    actions(choosers.map(([label, kind]) => chooser(label, kind, take))),
    hint(`Up to ${limits.megabytes} MB a file${takesMany ? `, and ${number(limits.files)} files or ${limits.gigabytes} GB in all` : ""}. Nothing leaves this computer.`));
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  for (const type of ["dragleave", "drop"]) zone.addEventListener(type, () => zone.classList.remove("over"));
  zone.addEventListener("drop", attempt(async (event) => take(await droppedFiles(event.dataTransfer))));
  return [zone, status];
}

// A file that misses the zone would otherwise be opened in place of the console.
for (const type of ["dragover", "drop"]) {
  window.addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
