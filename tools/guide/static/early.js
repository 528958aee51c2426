// The small script of the page that the host serves. It asks for what the first list needs, and then puts in the
// main script and the styles. page.py says why.

import { pickLanguage } from "../../../reader/screens/static/js/language.js";
import { tappedNumber } from "./address.js";
import { fetchOnce } from "./fetching.js";
import { locate, pathOf, readGuide } from "./parts.js";
import { StoredVisit } from "./visit.js";

const guide = readGuide();
const { code, content } = pickLanguage(guide.venue, [new StoredVisit(guide.id).read().language ?? [], navigator.languages].flat());
const number = tappedNumber(location.hash);
const paths = [pathOf(guide, `words/${code}`)];
if (!guide.files[`taps/${content}`]) paths.push(pathOf(guide, `cards/${content}`));
else if (number !== null) paths.push(locate(guide, `taps/${content}`, number).path);

for (const path of paths) fetchOnce(path).catch(() => {});

const { compressed, script, styles } = document.currentScript.dataset;
const add = (tag, properties) => document.head.appendChild(Object.assign(document.createElement(tag), properties));

async function start() {
  const isParsed = new Promise((resolve) => (document.readyState === "loading" ? document.addEventListener("DOMContentLoaded", resolve) : resolve()));
  const code = await fetch(compressed)
    .then(({ body }) => new Response(body.pipeThrough(new DecompressionStream("gzip"))).json())
    .catch(() => null);
  // A host's own policy may forbid either inside a page, and the browser then ignores it.
  if (!code || !add("style", { textContent: code.styles }).sheet) {
    await new Promise((resolve) => add("link", { rel: "stylesheet", href: styles, onload: resolve, onerror: resolve }));
  }
  await isParsed;
  if (code) add("script", { textContent: code.script });
  if (!("started" in document.documentElement.dataset)) add("script", { src: script });
}

start();
