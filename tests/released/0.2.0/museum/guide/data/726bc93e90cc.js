(() => {
"use strict";
function pickLanguage({ languages }, wanted = []) {
const base = (code) => code.split("-")[0];
for (const code of wanted.map((text) => text.toLowerCase())) {
const language = languages.find((one) => one.code === code) ?? languages.find((one) => base(one.code) === base(code));
if (language) return language;
}
return languages[0];
}
const requests = (window.guideRequests ??= new Map());
const readDescription = () => JSON.parse(document.getElementById("guide").textContent);
const dataPath = (hash) => `data/${hash}.json`;
class MissingFile extends Error {}
async function fetchFile(path) {
for (const cache of ["force-cache", "reload"]) {
const response = await fetch(path, { cache });
const type = response.headers.get("Content-Type") ?? "";
if (response.ok && !type.startsWith("text/html")) return new Response(await response.blob(), { headers: { "Content-Type": type } });
}
throw new MissingFile(path);
}
async function fetchOnce(path) {
if (!requests.has(path)) {
requests.set(path, fetchFile(path));
requests.get(path).catch(() => requests.delete(path));
}
return (await requests.get(path)).clone();
}
const VISIT_VERSION = 1;
const IDLE_SECONDS = 3 * 3600;
class StoredVisit {
#key;
#unstored = history.state?.visit;
constructor(venueId) {
this.#key = `tagtrail-visit-${venueId}`;
}
read() {
const { stops, usedAt, language } = this.#load();
if (!stops.length || Math.abs(Date.now() - usedAt) < IDLE_SECONDS * 1000) return { stops, usedAt, language };
this.#save({ stops: [], language });
return { stops: [], language };
}
addStop(number) {
const { stops, language } = this.read();
if (stops[stops.length - 1] !== number) stops.push(number);
this.#save({ stops, usedAt: Date.now(), language });
}
markUsed() {
const visit = this.read();
if (visit.stops.length) this.#save({ ...visit, usedAt: Date.now() });
}
wantedLanguages() {
return [this.#load().language ?? [], navigator.languages].flat();
}
setLanguage(language) {
this.#save({ ...this.read(), language });
}
erase() {
this.#unstored &&= "{}";
this.keepForReload();
try {
localStorage.removeItem(this.#key);
} catch {
}
}
keepForReload() {
if (this.#unstored) history.replaceState({ ...history.state, visit: this.#unstored }, "");
}
#load() {
try {
const visit = JSON.parse(this.#unstored ?? localStorage.getItem(this.#key));
const isSound = visit.stops.every((stop) => Number.isInteger(stop) && stop >= 0) && typeof (visit.language ?? "") === "string";
if (visit.version === VISIT_VERSION && isSound) return visit;
} catch {
}
return { stops: [] };
}
#save(visit) {
const text = JSON.stringify({ version: VISIT_VERSION, ...visit });
try {
localStorage.setItem(this.#key, text);
this.#unstored = undefined;
} catch {
this.#unstored = text;
this.keepForReload();
}
}
}
function askEarly() {
const { id, venue, files } = readDescription();
const { code, content } = pickLanguage(venue, new StoredVisit(id).wantedLanguages());
const part = Math.floor(Number(/\d*$/.exec(location.hash)[0]) / venue.part_size);
for (const hashes of [files.rows, files[`cards/${content}`], files[`words/${code}`]].filter(Boolean)) {
fetchOnce(dataPath(hashes[part] ?? hashes[0])).catch(() => {});
}
}
try {
if (!navigator.serviceWorker?.controller) askEarly();
} catch {
}
})();
