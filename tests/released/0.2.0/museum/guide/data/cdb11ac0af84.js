(() => {
"use strict";
const LONGEST_FRAME_MS = 500;
const isGiven = (value) => value !== null && value !== undefined && value !== false;
const isShown = (value) => isGiven(value) && value !== "";
const shownOf = (children) => children.flat(Infinity).filter(isShown);
function build(element, attributes, children) {
for (const [name, value] of Object.entries(attributes)) {
if (!isGiven(value)) continue;
if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
else element.setAttribute(name, value);
}
element.append(...shownOf(children));
return element;
}
const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const joined = (texts, between = " · ") =>
texts.filter(isShown).map((text, place) => [place > 0 && between, html("bdi", {}, text)]);
const afterNextFrame = () =>
new Promise((resolve) => {
requestAnimationFrame(() => setTimeout(resolve));
setTimeout(resolve, LONGEST_FRAME_MS);
});
const drawnFrom = new WeakMap();
function redraw(parent, facts, children) {
const text = JSON.stringify(facts);
if (drawnFrom.has(parent) && drawnFrom.get(parent) === text) return;
drawnFrom.set(parent, text);
const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
parent.replaceChildren(...shownOf([children()]));
if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}
const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const ICONS = {
back: "M19 12H5M11 6l-6 6 6 6",
check: "M5 12.5l4.5 4.5L19 7.5",
close: "M6 6l12 12M18 6L6 18",
down: "M12 5v14M6 13l6 6 6-6",
info: `${ring(12, 12, 9)}M12 11v5M12 7.8v.1`,
language: `${ring(12, 12, 9)}M3 12h18M12 3c-5 5-5 13 0 18c5-5 5-13 0-18`,
link: "M7 17L17 7M9 7h8v8",
now: `M12 21c-4-4-6.5-7.5-6.5-11a6.5 6.5 0 0 1 13 0c0 3.5-2.5 7-6.5 11z${ring(12, 10, 2)}`,
onward: "M9 6l6 6-6 6",
pause: "M7.5 6h2v12h-2zM14.5 6h2v12h-2z",
play: "M9 6v12l9.5-6z",
restart: "M5 12a7 7 0 1 0 2.5-5.4L5 9M5 4.5V9h4.5",
search: `${ring(10.5, 10.5, 6.5)}M15.5 15.5L20 20`,
settings: `M4 7h9M17 7h3M4 17h3M11 17h9${ring(15, 7, 2)}${ring(9, 17, 2)}`,
stairs: "M3 19h5v-5h4V9h4V5h5",
star: "M12 3.5l2.6 5.5 6 .8-4.4 4.1 1.1 6L12 17l-5.3 2.9 1.1-6L3.4 9.8l6-.8z",
timer: `${ring(12, 13.5, 7.5)}M12 9.5v4l2.5 1.5M10 3h4`,
visit: `${ring(6, 18, 2)}${ring(18, 6, 2)}M8 18h7.5a3 3 0 0 0 0-6h-7a3 3 0 0 1 0-6H16`,
warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
waves: "M7 9.5a5 5 0 0 1 0 5M11.2 7a10 10 0 0 1 0 10M15.5 4.5a15 15 0 0 1 0 15",
zoom: `${ring(10.5, 10.5, 6.5)}M15.5 15.5L20 20M8 10.5h5M10.5 8v5`,
};
const icon = (name) =>
svg("svg", { class: `icon icon-${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
const sound = Object.assign(new Audio(), { preload: "none" });
function stopSound() {
if (!sound.hasAttribute("src")) return;
sound.removeAttribute("src");
sound.load();
}
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
function player(app, url) {
const isLoaded = () => sound.getAttribute("src") === url;
const toggle = html("button", { class: "round filled", onclick: playOrPause });
const time = html("span", { class: "player-time" });
const position = html("input", {
type: "range", value: 0, "aria-label": app.say("audio.position"), oninput: () => (sound.currentTime = position.value),
});
function playOrPause() {
if (!isLoaded() || sound.error) sound.src = url;
else if (!sound.paused) return sound.pause();
sound.play().catch(({ name }) => name === "AbortError" || app.notify("audio.failed"));
}
function update() {
const playing = isLoaded() && !sound.paused && !sound.error;
const length = isLoaded() && Number.isFinite(sound.duration) ? sound.duration : 0;
redraw(toggle, playing, () => icon(playing ? "pause" : "play"));
toggle.setAttribute("aria-label", app.say(playing ? "audio.pause" : "audio.play"));
Object.assign(position, { disabled: !length, max: length, value: length && sound.currentTime });
position.style.setProperty("--share", length && sound.currentTime / length);
time.textContent = length ? `${clock(sound.currentTime)} / ${clock(length)}` : "";
}
sound.onplay = sound.onpause = sound.ontimeupdate = sound.ondurationchange = sound.onerror = update;
update();
return html("div", { class: "player" }, toggle, html("span", { class: "player-name" }, app.say("audio.play")), time, position);
}
const RIGHT_TO_LEFT = /[\u0590-\u08ff]/;
const isolated = (text) => `\u2068${text}\u2069`;
const servedFiles = (base) => ({
async read(name) {
const response = await fetch(base + name);
if (!response.ok) throw new Error(`${name}: ${response.status}`);
return response.json();
},
url: (name) => `${base}media/${name}`,
thumbnail: async ({ picture }) => `${base}media/${picture.replace(".", ".small.")}`,
});
function remembering(read) {
const answers = new Map();
return (name) => {
if (!answers.has(name)) {
answers.set(name, read(name));
answers.get(name).catch(() => answers.delete(name));
}
return answers.get(name);
};
}
const recordOf = (fields, row) => Object.fromEntries(row.map((value, at) => [fields[at], value]).filter(([, value]) => value !== 0));
class Catalogue {
#read;
#words;
#cards = [];
constructor(source, venue, language) {
this.#read = remembering(source.read);
this.venue = venue;
this.language = language;
this.#words = venue.trouble_words;
}
async loadWords() {
this.#words = await this.#read(`words/${this.language.code}.json`);
}
say = (key, values = {}) => {
const template = this.#words[key] ?? "";
const text = template.replace(/\{(\w+)\}/g, (_, name) => {
const value = values[name]?.toLocaleString(this.language.words_in) ?? "";
return RIGHT_TO_LEFT.test(template + value) ? isolated(value) : value;
});
return text && this.language.direction === "rtl" && !RIGHT_TO_LEFT.test(template) ? isolated(text) : text;
};
async load(numbers) {
const missing = numbers.filter((number) => this.#has(number) && !this.#cards[number]);
await Promise.all([...new Set(missing.map((number) => this.#partOf(number)))].map((part) => this.#loadPart(part)));
}
async allCards() {
const parts = Math.ceil(this.venue.count / this.venue.part_size);
await Promise.all(Array.from({ length: parts }, (_, part) => this.#loadPart(part)));
return this.#cards;
}
card(number) {
return this.#cards[number] ?? { number, id: `#${number}`, name: this.say("item.unknown"), unknown: true };
}
async story(number) {
const [fields, ...stories] = await this.#read(`stories/${this.language.content}/${this.#partOf(number)}.json`);
return recordOf(fields, stories[number % this.venue.part_size]);
}
plans() {
return this.#read("plans.json");
}
named(kind, name) {
return /^(-?\d+[a-z]?|[A-Z]\d*)$/.test(name ?? "") ? this.say(`place.${kind}`, { name }) : name;
}
#has(number) {
return Number.isInteger(number) && number < this.venue.count;
}
#partOf(number) {
return Math.floor(number / this.venue.part_size);
}
async #loadPart(part) {
const [[fields, ...rows]] = await Promise.all([this.#read(`cards/${this.language.content}/${part}.json`), this.loadWords()]);
rows.forEach((row, place) => {
const card = recordOf(fields, row);
const number = part * this.venue.part_size + place;
this.#cards[number] ??= { language: this.language.content, ...card, number, room: this.named("room", card.room) };
});
}
}
const TINTS = 6;
const SECOND_TOUCH_MS = 500;
const byline = (app, card) => joined([card.maker, card.date, card.twin && app.say("item.id", { id: card.id })], ", ");
const whereabouts = (app, card) => joined([card.room, app.catalogue.named("floor", card.floor)]);
const heading = (text) => html("h1", { tabindex: -1, dir: "auto" }, text);
const button = (kind, label, onclick, iconName) =>
html("button", { class: `button ${kind}`, "data-key": label, onclick }, iconName && icon(iconName), label);
const banner = (iconName, ...children) => html("div", { class: "banner" }, icon(iconName), html("div", {}, children));
const message = (iconName, title, text, ...actions) =>
html("div", { class: "message" }, html("span", { class: "emblem" }, icon(iconName)), title, html("p", {}, text), actions);
function tapButton(app, label, number) {
if (!app.actions.tap) return null;
const element = button("filled", app.say(label), () => app.actions.tap(number), "waves");
element.disabled = true;
setTimeout(() => (element.disabled = false), SECOND_TOUCH_MS);
return element;
}
function thumbnail(app, card) {
if (!app.venue.showcase.length) return null;
const tint = [...(card.room ?? "")].reduce((sum, letter) => sum + letter.codePointAt(0), 0) % TINTS;
const initial = card.name.match(/[\p{L}\p{N}]/u)?.[0];
const tile = html("span", { class: `thumbnail tint-${tint}`, "data-initial": initial, "aria-hidden": "true" });
const cover = (src) => tile.append(html("img", { src, alt: "", draggable: "false", onerror: ({ target }) => target.remove() }));
if (card.picture) app.source.thumbnail(card).then(cover, () => {});
return tile;
}
function itemRow(app, card, view, ...lines) {
const open = () => app.go({ view, number: card.number });
return html("button", { class: "row", "data-key": `row ${card.number}`, onclick: open },
thumbnail(app, card),
html("span", { class: "row-text" },
html("span", { class: "row-name" }, html("bdi", { lang: card.language }, card.name)),
(view !== "way" || card.namesake) && html("span", { class: "row-byline" }, byline(app, card)),
lines,
html("span", { class: "row-place" }, whereabouts(app, card))),
icon("onward"));
}
const recommendationRows = (app, entries) =>
entries.map(({ number, why, predicted }) => {
const card = app.catalogue.card(number);
return html("li", { "data-item": card.id },
itemRow(app, card, "way",
html("span", { class: "row-reason" }, app.say(`reason.${why}`, { room: card.room })),
predicted && html("span", { class: "row-rating" }, icon("star"),
app.say("ratings.predicted", { stars: Math.round(predicted * 10) / 10 }))));
});
function stars(app, card) {
if (!app.state.settings.ratings || !app.actions.rate || card.unknown) return null;
const given = app.state.stars[card.number] ?? 0;
const star = (count) =>
html("button", {
class: count <= given ? "round lit" : "round",
"aria-label": app.say(count === 1 ? "ratings.one_star" : "ratings.stars", { count }),
"aria-pressed": String(count === given),
"data-key": `star ${count} ${card.number}`,
onclick: () => app.actions.rate(card.number, count),
}, icon("star"));
const label = app.say("ratings.rate", { name: card.name });
return html("div", { class: "stars", role: "group", "aria-label": label }, [1, 2, 3, 4, 5].map(star));
}
function closeDialogs(selector = "dialog") {
for (const dialog of document.querySelectorAll(selector)) dialog.remove();
}
function openDialog(id, title, children, onclose) {
closeDialogs(`#${id}`);
const dialog = html("dialog", { id, "aria-labelledby": `${id}-title` },
html("div", { class: "sheet" }, html("h2", { id: `${id}-title` }, title), children(() => dialog.close())));
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
dialog.addEventListener("close", () => {
dialog.remove();
onclose?.();
});
document.body.append(dialog);
dialog.showModal();
}
function openAlert(app, key) {
closeDialogs();
openDialog("alert", app.say(`alert.${key}.title`), (close) => [
html("p", {}, app.say(`alert.${key}.text`)),
html("div", { class: "actions" }, button("filled", app.say("dialog.ok"), close)),
], app.actions.dismiss);
}
function openLanguages(app) {
const choice = (language, close) => {
const chosen = language === app.catalogue.language;
const choose = () => {
close();
app.chooseLanguage(language);
};
const name = language.name || new Intl.DisplayNames([language.code], { type: "language" }).of(language.code);
return html("li", {},
html("button", { class: "choice", lang: language.code, "aria-current": chosen && "true", autofocus: chosen, onclick: choose },
html("bdi", {}, name), chosen && icon("check")));
};
openDialog("languages", app.say("language.title"), (close) => [
html("ul", {}, app.venue.languages.map((language) => choice(language, close))),
html("p", { class: "fine" }, app.say("language.credit")),
html("div", { class: "actions" }, button("outlined", app.say("dialog.cancel"), close)),
]);
}
function startNewVisit(app) {
const start = () => app.end("newVisit", "notice.new_visit");
if (!app.options.idleSeconds || !hasRated(app)) return start();
openQuestion(app, "visit.new_title", ["ratings.erasing"], "visit.new", start);
}
function openForgetting(app) {
const sentences = ["forget.text", hasRated(app) && "forget.ratings", "forget.totals"].filter(Boolean);
openQuestion(app, "forget.title", sentences, "forget.confirm", () => app.end("forget", "notice.forgotten"));
}
const hasRated = (app) => Object.keys(app.state.stars).length > 0;
function openQuestion(app, title, sentences, agreement, onagree) {
openDialog("confirm", app.say(title), (close) => [
html("p", {}, sentences.map((key) => app.say(key)).join(" ")),
html("div", { class: "actions" },
button("outlined", app.say("dialog.cancel"), close),
button("filled", app.say(agreement), () => {
close();
onagree();
})),
]);
}
function pickLanguage({ languages }, wanted = []) {
const base = (code) => code.split("-")[0];
for (const code of wanted.map((text) => text.toLowerCase())) {
const language = languages.find((one) => one.code === code) ?? languages.find((one) => base(one.code) === base(code));
if (language) return language;
}
return languages[0];
}
const STATUS_ICONS = { writing: "timer", counted: "check" };
const LONG_NAME = 48;
const LONG_STORY = 320;
const TABS_TO_FIRST_NAME_PX = 150;
function itemView(app, { number }) {
const card = app.catalogue.card(number);
const outcome = html("div", { class: "outcome" });
const onward = html("section", { class: "onward" });
const peek = html("div", { class: "peek", hidden: "hidden" });
const name = { id: "here", "data-item": card.id, "data-number": number, tabindex: -1, lang: card.language };
const element = html("article", { class: "view item" },
html("div", { class: "exhibit" },
picture(app, card),
html("header", { class: "caption", dir: "auto" },
html("p", { class: "eyebrow" }, whereabouts(app, card)),
html("h1", { ...name, class: card.name.length > LONG_NAME && "long" }, card.name),
html("p", { class: "byline" }, byline(app, card))),
card.away && banner("info", app.say(`item.${card.away}`)),
outcome,
story(app, card)),
onward,
peek);
const watcher = new IntersectionObserver((entries) => {
const { isIntersecting, boundingClientRect } = entries[entries.length - 1];
peek.hidden = isIntersecting || boundingClientRect.top < 0;
}, { root: document, rootMargin: `0px 0px -${TABS_TO_FIRST_NAME_PX}px 0px` });
watcher.observe(onward);
function update(state) {
const isHere = state.here === number;
const isSeen = isHere || state.visit.some((stop) => stop.number === number);
const { status, note, retry, next, prediction, settings } = state;
redraw(outcome, [isHere, isSeen, status, note, retry, settings.ratings, state.stars[number]], () => [
isHere && tapOutcome(app, state),
isSeen && stars(app, card),
!isHere && !card.away && !card.unknown && button("outlined", app.say("way.show"), () => app.go({ view: "way", number }), "now"),
]);
redraw(onward, [isSeen, next, prediction === "unavailable", settings.same_room], () => isSeen && whereNext(app, state));
redraw(peek, [isSeen, next[0]?.number], () => isSeen && next.length > 0 &&
html("button", { onclick: () => onward.scrollIntoView({ block: "start" }) },
html("span", { class: "eyebrow" }, app.say("next.short")),
html("bdi", {}, app.catalogue.card(next[0].number).name),
icon("down")));
}
return { element, update, leave: () => watcher.disconnect() };
}
function picture(app, card) {
if (!card.picture) return null;
const image = html("img", { src: app.source.url(card.picture), alt: "", draggable: "false", onerror: () => frame.remove() });
const frame = html("div", { class: "picture" }, image);
return frame;
}
function story(app, card) {
if (!card.story) {
stopSound();
return null;
}
const element = html("div", { class: "story awaited" });
const fill = ({ description, audio, transcript, link, languages = {} }) => {
if (element.isConnected && sound.getAttribute("src") !== (audio && app.source.url(audio))) stopSound();
element.append(...[
audio && player(app, app.source.url(audio)),
description && foldedText(app, description, languages.description),
transcript && html("details", {}, html("summary", {}, app.say("audio.transcript")), paragraphs(transcript, languages.transcript)),
link && app.options.leavesApp &&
html("a", { class: "link", href: link, target: "_blank", rel: "noopener noreferrer" }, app.say("item.own_page"), icon("link")),
].filter(Boolean));
};
app.catalogue.story(card.number)
.then(fill, () => element.append(html("p", { class: "fine" }, app.say("item.no_text"))))
.finally(() => element.classList.remove("awaited"));
return element;
}
const paragraphs = (text, lang) =>
html("div", { class: "prose", lang }, text.split(/\s*\n\s*/).map((line) => html("p", { dir: "auto" }, line)));
function foldedText(app, text, language) {
const prose = paragraphs(text, language);
if (text.length <= LONG_STORY) return prose;
prose.classList.add("folded");
const more = button("plain", app.say("item.read_more"), () => {
prose.classList.remove("folded");
prose.tabIndex = -1;
prose.focus({ preventScroll: true });
more.remove();
});
return html("div", {}, prose, more);
}
function tapOutcome(app, { here, status, note, retry }) {
if (!status) return null;
const line = html("p", { id: "status", "data-status": status },
icon(STATUS_ICONS[status] ?? "info"),
html("span", {}, note && !retry ? app.say(note) : app.say(`status.${status}`)));
return [line, retry && banner("timer",
html("b", {}, app.say("retry.title")), html("p", {}, app.say("retry.text")), tapButton(app, "emulator.try_again", here))];
}
const whereNext = (app, { next, prediction, settings }) => [
html("h2", { id: "next-title" }, app.say("next.title")),
html("ol", { id: "next", class: "rows ranked", "aria-labelledby": "next-title" }, recommendationRows(app, next)),
!next.length && html("p", { class: "finished" }, app.say(settings.same_room ? "next.room_finished" : "next.finished")),
prediction === "unavailable" && html("p", { class: "fine" }, app.say("ratings.unavailable")),
];
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ" };
const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");
const folded = (text) =>
text
.replace(/['’‘ʼʻ`´׳״]/g, "")
.normalize("NFKD")
.toLowerCase()
.replace(/[\p{M}\p{Cf}]/gu, "")
.replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter])
.replace(/[^\p{L}\p{N}\p{So}]+/gu, " ")
.trim();
const foldedItems = new WeakMap();
function foldedItem(item) {
if (!foldedItems.has(item)) {
const [id, name, room, maker] = [item.id, item.name, item.room, item.maker].map((text) => folded(text ?? ""));
foldedItems.set(item, { id, name, room, all: ` ${name} ${maker} ${room} ${id} `, unspaced: name.replaceAll(" ", "") });
}
return foldedItems.get(item);
}
function matches(items, query) {
const phrase = folded(query);
if (!phrase) return [];
const starts = phrase.split(" ").map((word) => (/^\d+$/.test(word) ? ` ${word} ` : ` ${word}`));
const unspaced = phrase.replaceAll(" ", "");
const isRoom = ({ room }) => room === phrase;
const exact = [
({ id }) => id === phrase,
({ name }) => name === phrase,
isRoom,
({ name }) => ` ${name} `.startsWith(starts.join("").replaceAll("  ", " ")),
({ name }) => starts.every((start) => ` ${name} `.includes(start)),
];
const loose = [
({ all }) => starts.every((start) => all.includes(start)),
(item) => item.unspaced.includes(unspaced) || item.id.startsWith(phrase),
({ all }) => starts.every((start) => all.includes(start.endsWith(" ") ? start : start.trim())),
];
const tests = /\D \d+$/.test(phrase) && items.some((item) => isRoom(foldedItem(item))) ? exact : [...exact, ...loose];
const found = tests.map(() => []);
for (const item of items) {
const texts = foldedItem(item);
found[tests.findIndex((test) => test(texts))]?.push(item);
}
return found.flat();
}
const PAGE_SIZE = 30;
const MOST_ROOM_BUTTONS = 40;
function searchView(app) {
const { search } = app;
const rooms = html("div", { class: "chips" });
const count = html("p", { class: "fine", role: "status" }, app.say("search.loading"));
const results = html("div", {});
const input = html("input", {
id: "query", type: "search", dir: "auto", value: search.query, autocomplete: "off", spellcheck: "false", enterkeyhint: "search",
placeholder: app.say("search.hint"), "aria-label": app.say("search.hint"),
oninput: () => change({ query: input.value, room: "", pages: 1 }),
onkeydown: ({ key, isComposing }) => key === "Enter" && !isComposing && input.blur(),
});
let cards = null;
function change(changes) {
Object.assign(search, changes);
if (!cards) return;
const typed = search.query.trim() !== "";
const found = typed ? matches(cards, search.query) : cards.filter((card) => !search.room || card.room === search.room);
const shown = found.slice(0, (search.pages ?? 1) * PAGE_SIZE);
const names = typed ? [] : [...new Set(cards.map((card) => card.room))].filter(Boolean);
redraw(rooms, [typed, search.room], () => names.length <= MOST_ROOM_BUTTONS && names.map(roomButton));
count.textContent = app.say(found.length ? "search.found" : "search.nothing", { count: found.length });
redraw(results, search, () => [
html("ul", { id: "matches", class: "rows" }, shown.map((card) =>
html("li", { "data-item": card.id },
itemRow(app, card, "item", card.away && html("span", { class: "row-reason" }, app.say(`item.${card.away}`)))))),
found.length > shown.length && button("outlined", app.say("search.more"), () => change({ pages: (search.pages ?? 1) + 1 })),
]);
}
const roomButton = (room) =>
html("button", {
class: "chip", "data-key": room, "aria-pressed": String(room === search.room),
onclick: () => change({ room: room === search.room ? "" : room, pages: 1 }),
}, html("bdi", {}, room));
const ready = app.catalogue.allCards().then((all) => {
cards = all.filter((card) => card.away !== "retired");
change({});
}, () => (count.textContent = app.say("trouble.network.text")));
const element = html("div", { class: "view search" },
heading(app.say("tab.search")), html("div", { class: "field" }, icon("search"), input), rooms, count, results);
return { element, ready };
}
const MOST_LISTED = 8;
function settingsView(app) {
const amount = html("output", { "aria-hidden": "true" });
const inputs = app.options.settings.map((name) => {
const kind = name === "top" ? { type: "range", min: 1, max: MOST_LISTED, oninput: showAmount } : { type: "checkbox", role: "switch" };
return html("input", { ...kind, name, onchange: send });
});
let unanswered = 0;
function showAmount({ target }) {
amount.value = target.value;
target.style.setProperty("--share", (target.value - 1) / (MOST_LISTED - 1));
}
async function send({ target }) {
unanswered += 1;
await app.actions.choose({ [target.name]: target.type === "range" ? target.valueAsNumber : target.checked });
unanswered -= 1;
update(app.state);
}
function update({ settings }) {
if (unanswered) return;
for (const input of inputs) {
if (input.type === "checkbox") input.checked = Boolean(settings[input.name]);
else showAmount({ target: Object.assign(input, { value: settings[input.name] }) });
}
}
const row = (input) => {
const limit = input.name === "ratings" && app.say(app.options.ratingsNote ?? "ratings.erasing");
return html("label", { class: "setting" },
html("span", {},
html("b", {}, app.say(`settings.${input.name}`)),
html("small", {}, app.say(`settings.${input.name}.text`), limit && ` ${limit}`)),
input.type === "range" && amount,
input);
};
return { element: html("div", { class: "view settings" }, heading(app.say("tab.settings")), inputs.map(row)), update };
}
function visitView(app) {
const stops = html("div", {});
const offline = html("p", { class: "fine" });
const { idleSeconds, ownPhone } = app.options;
const element = html("div", { class: "view visit" },
heading(app.say("tab.visit")),
stops,
html("div", { class: "actions" },
app.actions.newVisit && button("outlined", app.say("visit.new"), () => startNewVisit(app), "restart"),
app.actions.forget && button("outlined", app.say("forget.button"), () => openForgetting(app), "close")),
html("p", { class: "fine" },
app.say(ownPhone ? "visit.privacy_own_phone" : "visit.privacy"), " ",
idleSeconds && app.say("visit.idle", { duration: duration(idleSeconds, app.catalogue.language.words_in) })),
offline);
const stop = ({ number, status }) => {
const card = app.catalogue.card(number);
const doubt = status && status !== "counted" && html("span", { class: "row-reason" }, app.say(`status.${status}`));
return html("li", { "data-item": card.id, "data-status": status }, itemRow(app, card, "item", doubt), stars(app, card));
};
const update = (state) => {
offline.textContent = state.saved ? app.say("visit.saved") : "";
redraw(stops, [state.visit, state.stars, state.settings.ratings], () =>
state.visit.length ? html("ol", { id: "stops", class: "rows ranked" }, state.visit.map(stop))
: message("visit", html("h2", {}, app.say("visit.empty.title")), app.say("visit.empty.text")));
};
return { element, update };
}
function duration(seconds, language) {
const [unit, length] = [["hour", 3600], ["minute", 60]].find(([, length]) => seconds % length === 0) ?? ["second", 1];
return (seconds / length).toLocaleString(language, { style: "unit", unit, unitDisplay: "long" });
}
const CLOSE_UP_SHAPE = 1.15;
const CLOSE_UP_MARGIN = 2.2;
const SMALLEST_CLOSE_UP = 0.01;
const percent = (share) => `${share * 100}%`;
const placedAt = ([x, y]) => ({ left: percent(x), top: percent(y) });
const curve = ([x, y], [toX, toY]) => `M${x} ${y}Q${(x + toX) / 2 + (toY - y) / 8} ${(y + toY) / 2 - (toX - x) / 8} ${toX} ${toY}`;
function closeUp(plan, from, to) {
const height = Math.max(
SMALLEST_CLOSE_UP,
CLOSE_UP_MARGIN * Math.abs(to[1] - from[1]),
(CLOSE_UP_MARGIN * Math.abs(to[0] - from[0]) * plan.shape) / CLOSE_UP_SHAPE,
);
const size = [(height * CLOSE_UP_SHAPE) / plan.shape, height];
const move = (spot) => spot.map((share, axis) => 0.5 + (share - (from[axis] + to[axis]) / 2) / size[axis]);
const dots = plan.dots.map(move).filter((spot) => spot.every((share) => share > 0 && share < 1));
return [{ ...plan, shape: CLOSE_UP_SHAPE, dots }, move(from), move(to)];
}
function drawnPlan(app, wholePlan, here, there) {
const start = String(here?.spot) === String(there.spot) ? null : here?.spot;
const isOpenGround = !wholePlan.picture && !wholePlan.rooms.length;
const [plan, from, to] = isOpenGround && start && there.spot ? closeUp(wholePlan, start, there.spot) : [wholePlan, start, there.spot];
const room = ([name, left, top, right, bottom]) => {
const label = app.catalogue.named("room", name);
const style = { ...placedAt([left, top]), width: percent(right - left), height: percent(bottom - top) };
return html("div", { class: label === there.room ? "plan-room wanted" : "plan-room", style }, html("bdi", {}, label));
};
const takeShape = ({ target }) => ground.style.setProperty("--shape", target.naturalWidth / target.naturalHeight);
const ground = html("div", { class: "plan-ground", style: { "--shape": plan.shape ?? 1 } },
plan.picture && html("img", { src: app.source.url(plan.picture), alt: "", draggable: "false", onload: takeShape }),
plan.rooms.map(room),
svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
svg("path", { class: "plan-dots", d: plan.dots.map(([x, y]) => `M${x} ${y}h.0001`).join("") }),
from && to && svg("path", { class: "plan-line", d: curve(from, to) })),
from && html("span", { class: "plan-you", style: placedAt(from) }),
to && html("span", { class: "plan-goal", style: placedAt(to) }, icon("now")));
const label = app.say("way.plan", { name: there.name });
const pane = html("div", { class: isOpenGround ? "plan-window open" : "plan-window", dir: "ltr", role: "img", "aria-label": label, tabindex: 0 }, ground);
return [pane, html("figcaption", {},
html("div", {},
from && html("p", { class: "legend" }, html("span", { class: "plan-you" }), html("span", {}, app.say("way.you", { name: here.name }))),
!plan.picture && html("p", {}, app.say(plan.sketch ? "way.sketch" : "way.north"))),
zoomButton(app, pane, to ?? [0.5, 0.5]))];
}
function zoomButton(app, pane, [x, y]) {
function toggle({ currentTarget }) {
pane.style.height = pane.style.height ? "" : `${pane.offsetHeight}px`;
currentTarget.setAttribute("aria-pressed", pane.classList.toggle("zoomed"));
pane.scrollTo(x * pane.scrollWidth - pane.clientWidth / 2, y * pane.scrollHeight - pane.clientHeight / 2);
}
return html("button", { class: "round", "aria-label": app.say("way.zoom"), "aria-pressed": "false", onclick: toggle }, icon("zoom"));
}
const METRES_PER_DEGREE = 111_200;
function wayView(app, { number }) {
const there = app.catalogue.card(number);
const directions = html("div", { class: "directions" });
const figure = html("figure", { class: "plan" });
const element = html("div", { class: "view way" },
html("header", { class: "destination", "data-destination": there.id },
thumbnail(app, there),
html("div", {},
html("p", { class: "eyebrow" }, app.say("way.title")),
heading(there.name),
html("p", { class: "byline" }, byline(app, there)))),
directions,
figure,
html("div", { class: "actions" },
tapButton(app, "emulator.walk_there", number),
button("outlined", app.say("way.about"), () => app.go({ view: "item", number }))));
function update(state) {
const here = state.here === null || state.here === number ? null : app.catalogue.card(state.here);
redraw(directions, state.here, () => inWords(app, here, there));
app.catalogue.plans().then((plans) => {
const plan = plans.find(({ floor }) => floor === (there.floor ?? ""));
redraw(figure, state.here, () => plan && drawnPlan(app, plan, here?.floor === there.floor ? here : null, there));
}, () => {});
}
return { element, update };
}
function inWords(app, here, there) {
const [from, to] = [here?.floor, there.floor].map((floor) => app.catalogue.named("floor", floor));
const changesFloor = from && to && from !== to;
const sameRoom = there.room && here?.room === there.room;
const place = whereabouts(app, there);
const remarks = changesFloor ? [app.say("way.other_floor", { from })] : [sameRoom && app.say("way.same_room"), distance(app, here, there)];
return banner(changesFloor ? "stairs" : "now",
place.length > 0 && html("b", {}, place),
(remarks.some(Boolean) ? remarks : [app.say("way.touch")]).map((remark) => remark && html("p", {}, remark)));
}
function distance(app, here, there) {
if (!here?.position || !there.position) return null;
const [[lat, lon], [toLat, toLon]] = [here.position, there.position];
const east = (((toLon - lon + 540) % 360) - 180) * Math.cos((lat * Math.PI) / 180);
const metres = Math.max(1, Math.round(Math.hypot(toLat - lat, east) * METRES_PER_DEGREE));
const [length, unit] = metres < 1000 ? [metres, "meter"] : [metres / 1000, "kilometer"];
const format = { style: "unit", unit, maximumSignificantDigits: metres < 100 ? 1 : 2 };
return app.say("way.distance", { distance: length.toLocaleString(app.catalogue.language.words_in, format) });
}
function welcomeView(app) {
const starts = html("section", { class: "onward" });
const element = html("div", { class: "view welcome" },
html("div", { class: "greeting" },
html("div", { class: "showcase" }, app.venue.showcase.map((card) => thumbnail(app, { name: "", ...card }))),
html("p", { class: "eyebrow" }, app.say("welcome.greeting")),
heading(app.venue.title),
html("div", { class: "invitation" },
html("span", { class: "emblem listening" }, icon("waves")),
html("div", {},
html("h2", {}, app.say("welcome.title")),
html("p", {}, app.say(app.options.ownPhone ? "welcome.own_phone" : "welcome.text")))),
tapButton(app, "emulator.try_a_tag", null)),
starts);
const update = ({ next }) =>
redraw(starts, next, () => next.length > 0 && [
html("h2", {}, app.say("welcome.starts")),
html("ol", { class: "rows ranked" }, recommendationRows(app, next)),
]);
return { element, update };
}
const VIEWS = { welcome: welcomeView, item: itemView, way: wayView, search: searchView, visit: visitView, settings: settingsView };
const NO_VISIT = { taps: 0, here: null, next: [], visit: [], settings: {}, stars: {} };
const HOME = { view: "now" };
const NOTICE_MS = 7000;
const USE_EVERY_MS = 1000;
class PageNavigation {
#routes = [HOME];
onchange = () => {};
get route() {
return this.#routes[this.#routes.length - 1];
}
go(route) {
this.#routes.push(route);
this.onchange();
}
back() {
if (this.#routes.length > 1) this.#routes.pop();
this.onchange();
}
arrive() {
this.#routes = [HOME];
}
reset() {
this.arrive();
}
}
class Screens {
state = NO_VISIT;
search = { query: "" };
#bar = html("header", { id: "bar" });
#main = html("main");
#tabs = html("nav", { id: "tabs" });
#notice = html("p", { id: "notice", role: "status" });
#spoken = html("p", { class: "unseen", role: "status" });
#scrolls = new Map();
#showing = null;
#drawings = 0;
#alerted = "";
#noticeTimer;
constructor(options, source, venue) {
Object.assign(this, { options, source, venue, actions: options.actions ?? {} });
this.navigation = options.navigation ?? new PageNavigation();
this.navigation.onchange = () => this.#draw();
this.#useLanguage(options.languages);
document.body.append(this.#bar, this.#main, this.#tabs, this.#notice, this.#spoken);
this.#ignoreSecondTouches();
if (this.actions.used) reportUse(this.actions.used);
if (!options.leavesApp) {
document.addEventListener("contextmenu", (event) => event.preventDefault());
document.body.classList.add("enclosed");
}
}
say = (key, values) => this.catalogue.say(key, values);
show(state) {
const before = this.state;
this.state = { ...NO_VISIT, ...Object.fromEntries(Object.entries(state).filter(([, value]) => value != null)) };
if (this.state.taps !== before.taps && this.state.here !== null) {
closeDialogs();
this.#notice.replaceChildren();
this.#scrolls.clear();
this.navigation.arrive();
window.scrollTo(0, 0);
}
return this.#draw();
}
reset() {
closeDialogs();
stopSound();
this.#notice.replaceChildren();
this.search = { query: "" };
this.#scrolls.clear();
this.navigation.reset();
this.#useLanguage(this.options.usualLanguages);
return this.#draw();
}
async notify(key, values) {
await this.catalogue.loadWords().catch(() => {});
this.#showNotice(this.say(key, values));
}
#showNotice(text) {
this.#notice.textContent = text;
clearTimeout(this.#noticeTimer);
this.#noticeTimer = setTimeout(() => this.#notice.replaceChildren(), NOTICE_MS);
}
go(route) {
this.#scrolls.set(this.#showing.key, window.scrollY);
this.navigation.go(route);
}
async chooseLanguage(language) {
const catalogue = new Catalogue(this.source, this.venue, language);
try {
await Promise.all([catalogue.loadWords(), catalogue.load([this.state.here])]);
} catch {
return this.notify("notice.failed");
}
stopSound();
Object.assign(this, { catalogue, search: { query: "" } });
this.actions.chooseLanguage?.(language.code);
return this.#draw();
}
async end(action, notice) {
const { say } = this.catalogue;
const answer = await this.actions[action]();
if (answer === false) return;
await this.reset();
this.#showNotice(say(typeof answer === "string" ? answer : notice));
}
#ignoreSecondTouches() {
let viewTouched = null;
const check = (event) => {
if (event.detail > 1 && viewTouched !== this.#showing && this.#main.contains(event.target)) event.stopPropagation();
else viewTouched = this.#showing;
};
document.addEventListener("click", check, { capture: true });
}
#useLanguage(wanted) {
const language = pickLanguage(this.venue, wanted);
if (language !== this.catalogue?.language) this.catalogue = new Catalogue(this.source, this.venue, language);
}
async #draw() {
const drawing = ++this.#drawings;
const { state, catalogue } = this;
const asked = this.navigation.route;
const route = asked.view !== "now" ? asked : state.here === null ? { view: "welcome" } : { view: "item", number: state.here };
const listed = route.view === "visit" ? state.visit : state.next;
let { trouble } = state;
try {
const numbers = trouble ? [] : [route.number, state.here, ...listed.map(({ number }) => number)];
await Promise.all([catalogue.loadWords(), catalogue.load(numbers)]);
} catch {
trouble ??= this.options.ownPhone ? "network" : "app";
}
if (drawing !== this.#drawings) return;
this.#drawFrame(route);
this.#drawView(trouble ? { trouble } : route);
const alerted = state.alert && !trouble ? `${state.alert} ${state.taps}` : "";
if (alerted !== this.#alerted) alerted ? openAlert(this, state.alert) : closeDialogs("#alert");
this.#alerted = alerted;
redraw(this.#spoken, [trouble, state.here, state.next], () => !trouble && this.#inWords());
document.body.dataset.ready = "";
}
#drawFrame(route) {
const { code, words_in: lang, direction } = this.catalogue.language;
Object.assign(document.documentElement, { lang, dir: direction });
document.title = this.venue.title;
const isHome = route.view === "welcome" || (route.view === "item" && route.number === this.state.here);
const isInner = !isHome && route.number !== undefined;
const barButton = (id, label, onclick, ...children) =>
html("button", { id, "data-key": id, "aria-label": label, onclick }, children);
redraw(this.#bar, [code, this.say("bar.back"), isInner, route.view === "welcome"], () => [
isInner && barButton("back", this.say("bar.back"), () => this.navigation.back(), icon("back")),
html("p", {}, route.view !== "welcome" && html("bdi", {}, this.venue.title)),
this.options.idleSeconds && this.actions.newVisit &&
barButton("start", this.say("bar.start"), () => startNewVisit(this),
icon("restart"), html("span", {}, this.say("visit.new"))),
barButton("language", `${this.say("language.title")}: ${code.toUpperCase()}`, () => openLanguages(this),
icon("language"), code.toUpperCase()),
]);
const current = isHome ? "now" : route.view;
const tab = (view) =>
html("button", { "data-view": view, "data-key": view, "aria-current": view === current && "page", onclick: () => view === current || this.go({ view }) },
icon(view), html("span", {}, this.say(`tab.${view}`)));
redraw(this.#tabs, [this.say("tab.search"), code, current], () => ["now", "search", "visit", ...(this.options.settings?.length ? ["settings"] : [])].map(tab));
}
#drawView(route) {
const key = JSON.stringify([route.view, route.number, route.trouble, this.catalogue.language.code]);
if (key !== this.#showing?.key) {
const isFirst = !this.#showing;
this.#showing?.leave?.();
const view = (this.#showing = { key, ...(route.trouble ? this.#troubleView(route.trouble) : VIEWS[route.view](this, route)) });
this.#main.replaceChildren(view.element);
if (!isFirst) {
if (document.hasFocus()) view.element.querySelector("h1").focus({ preventScroll: true });
window.scrollTo(0, 0);
const scroll = this.#scrolls.get(key);
this.#scrolls.delete(key);
if (scroll) Promise.resolve(view.ready).then(() => requestAnimationFrame(() => window.scrollTo(0, scroll)));
}
}
this.#showing.update?.(this.state);
}
#troubleView(trouble) {
closeDialogs();
stopSound();
const remedies = {
nfc: () => this.actions.choose({ nfc: true }),
network: () => location.reload(),
};
const remedy = remedies[trouble] && button("filled", this.say(`trouble.${trouble}.button`), remedies[trouble]);
const content = message("warning", heading(this.say(`trouble.${trouble}.title`)), this.say(`trouble.${trouble}.text`), remedy);
return { element: html("div", { id: "trouble", class: "view", "data-trouble": trouble }, content) };
}
#inWords() {
const { here, next } = this.state;
if (here === null) return null;
const names = next.map(({ number }) => this.catalogue.card(number).name).join(", ");
return `${this.catalogue.card(here).name}. ${names ? `${this.say("next.short")}: ${names}.` : this.say("next.finished")}`;
}
}
function reportUse(used) {
let reported = -Infinity;
const report = () => {
if (performance.now() - reported < USE_EVERY_MS) return;
reported = performance.now();
used();
};
for (const type of ["pointerdown", "touchmove", "keydown", "wheel"]) window.addEventListener(type, report, { capture: true, passive: true });
sound.addEventListener("timeupdate", () => sound.paused || report());
}
async function startScreens(options) {
const source = typeof options.content === "string" ? servedFiles(options.content) : options.content;
return new Screens(options, source, await source.read("venue.json"));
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
const PAGE = "./";
const absolute = (path) => new URL(path, location.href).href;
async function openStore() {
try {
return await caches.open(`tagtrail-guide ${absolute(PAGE)}`);
} catch {
return null;
}
}
class GuideFiles {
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
read = async (name) => (name === "venue.json" ? this.#guide.venue : this.#json(this.#pathOf(name)));
url = (name) => `media/${name}`;
thumbnail = async ({ number, picture }) => {
await afterNextFrame();
if (!this.#guide.files.thumbnails) return this.url(picture.replace(".", ".small."));
const path = this.#pathOf(`thumbnails/${Math.floor(number / this.#guide.thumbnails_per_file)}.json`);
if (!(await this.#kept(path))) await this.#arrival(path).promise;
return (await this.#json(path))[picture];
};
download(language) {
this.#downloading ??= this.#downloadAll(language).catch(() => {
this.#downloading = null;
return false;
});
return this.#downloading;
}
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
const texts = files.thumbnails ? [...files[`stories/${language.content}`], ...files.plans].map(dataPath) : [];
const thumbnails = (files.thumbnails ?? []).map(dataPath);
for (const path of texts) if (!(await this.#kept(path))) await fetchOnce(path);
const essentials = [...first[""], ...first[language.code], ...texts];
const isInstalled = await this.#install(essentials).catch(() => false);
for (const path of thumbnails) {
if (!(await this.#kept(path))) {
const response = await fetchOnce(path);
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
async #install(essentials) {
if (!(await this.#store) || !navigator.serviceWorker) return false;
await this.#keep(essentials);
if (!(await this.#kept(PAGE)) && !(await this.#keepPage(this.#guide.edition, "force-cache"))) return false;
await navigator.serviceWorker.register("worker.js");
return true;
}
async #keep(paths) {
const store = await this.#store;
if (!store) return;
const have = new Set((await store.keys()).map((request) => request.url));
let missing = null;
for (const path of paths) {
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
async #dropAllBut(paths) {
if (!(await (await this.#kept(PAGE))?.text())?.includes(this.#guide.edition)) return;
const store = await this.#store;
const wanted = new Set(paths.map(absolute));
for (const request of await store.keys()) if (!this.#isOutdated && !wanted.has(request.url)) await store.delete(request);
}
#arrival(path) {
if (!this.#arrivals.has(path)) {
const arrival = {};
arrival.promise = new Promise((resolve) => (arrival.resolve = resolve));
this.#arrivals.set(path, arrival);
}
return this.#arrivals.get(path);
}
#pathOf(name) {
const [, folder, part] = /^(.*?)(?:\/(\d+))?\.json$/.exec(name);
return dataPath(this.#guide.files[folder][part ?? 0]);
}
}
const TAP = /^#(\d{1,5})$/;
const ROUTE = /^#(?:(item|way)\/(\d{1,5})|(search|visit))$/;
const addressOf = ({ view, number }) => (number === undefined ? `#${view}` : `#${view}/${number}`);
class AddressNavigation {
onchange = () => {};
#onmove;
constructor(ontap, onmove) {
this.#onmove = onmove;
const takeTap = (address) => {
const digits = TAP.exec(address)?.[1];
if (digits === undefined) return false;
if (address === location.hash) history.replaceState(null, "", addressOf({ view: "item", number: Number(digits) }));
ontap(Number(digits));
return true;
};
takeTap(location.hash);
window.addEventListener("hashchange", ({ newURL }) => takeTap(new URL(newURL).hash) || this.#moved());
}
get route() {
const [, itemView, number, otherView] = ROUTE.exec(location.hash) ?? [];
return itemView ? { view: itemView, number: Number(number) } : { view: otherView ?? "now" };
}
go(route) {
history.pushState({ fromInside: true }, "", addressOf(route));
this.#moved();
}
back() {
if (history.state?.fromInside) return history.back();
this.reset();
this.onchange();
}
arrive() {}
reset() {
history.replaceState(null, "", addressOf({ view: "now" }));
this.#onmove();
}
#moved() {
this.#onmove();
this.onchange();
}
}
const LISTED = 3;
const SCORE_BITS = 11;
const SCORE_OFFSET = 1024;
function decodeRow(text, reasons) {
const bytes = atob(text);
const word = (at) => bytes.charCodeAt(at) * 256 + bytes.charCodeAt(at + 1);
const scores = [];
for (let at = 2; at < bytes.length; at += 6) {
const latest = (word(at + 2) % 2 ** SCORE_BITS) - SCORE_OFFSET;
scores.push({ number: word(at), latest, earlier: word(at + 4) - SCORE_OFFSET, why: reasons[word(at + 2) >> SCORE_BITS] });
}
return { shownAs: word(0), scores };
}
async function whereToGo(stops, { venue, ranking }, rowsOfPart) {
const rowOf = async (stop, place) => {
const noRow = { shownAs: stop, scores: [] };
if (stop >= venue.count) return noRow;
const part = await rowsOfPart(Math.floor(stop / venue.part_size)).catch((error) => (place ? null : Promise.reject(error)));
return part ? decodeRow(part[stop % venue.part_size], ranking.reasons) : noRow;
};
const latestFirst = await Promise.all([...new Set([...stops].reverse())].map(rowOf));
const sums = new Map();
latestFirst.slice(0, ranking.fades.length).forEach(({ scores }, place) => {
for (const { number, latest, earlier } of scores) {
sums.set(number, (sums.get(number) ?? 0) + ranking.fades[place] * (place ? earlier : latest));
}
});
const why = (number) => latestFirst[0].scores.find((score) => score.number === number && score.latest > 0)?.why;
const best = [...sums].filter(([, sum]) => sum > 0).sort(([a, aSum], [b, bSum]) => bSum - aSum || a - b);
const candidates = [
...best.map(([number]) => ({ number, why: why(number) ?? "earlier_stops" })),
...ranking.reserve.map(([number, code]) => ({ number, why: ranking.reasons[code] })),
];
const passed = new Set(latestFirst.map((row) => row.shownAs));
return candidates.filter(({ number }) => !passed.has(number) && passed.add(number)).slice(0, LISTED);
}
const placesToStart = ({ ranking }) =>
ranking.reserve
.map(([number, code]) => ({ number, why: ranking.reasons[code] }))
.filter(({ why }) => ["popular", "promoted", "new"].includes(why))
.slice(0, LISTED);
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
const IDLE_CHECK_MS = 60_000;
async function startGuide() {
const guide = readDescription();
const files = new GuideFiles(guide);
const visit = new StoredVisit(guide.id);
let screens = null;
let taps = 0;
let showings = 0;
let saved = false;
const navigation = new AddressNavigation((number) => {
visit.addStop(number);
taps += 1;
if (screens) showVisit().then(keepUpToDate);
}, () => visit.keepForReload());
async function showVisit() {
const showing = ++showings;
const { stops } = visit.read();
const hasEnded = !stops.length && screens.state.here !== null;
const seen = [...new Set(stops)].map((number) => ({ number }));
const state = { taps, here: stops[stops.length - 1], visit: seen, saved };
Promise.all([screens.catalogue.loadWords(), screens.catalogue.load([state.here])]).catch(() => {});
try {
state.next = stops.length ? await whereToGo(stops, guide, files.rows) : placesToStart(guide);
} catch {
state.trouble = "network";
}
if (showing !== showings) return;
if (hasEnded) navigation.reset();
await screens.show(state);
}
async function keepUpToDate() {
await afterNextFrame();
const { language } = screens.catalogue;
const downloaded = files.download(language);
if (await files.takeNewerEdition(language)) {
if (sound.paused) location.reload();
} else if ((await downloaded) && !saved) {
saved = true;
await showVisit();
document.body.dataset.saved = "";
}
}
screens = await startScreens({
content: files,
navigation,
ownPhone: true,
leavesApp: true,
idleSeconds: IDLE_SECONDS,
languages: visit.wantedLanguages(),
usualLanguages: navigator.languages,
actions: {
used: () => visit.markUsed(),
chooseLanguage: (code) => visit.setLanguage(code),
async forget() {
visit.erase();
await showVisit();
return "notice.forgotten_own_phone";
},
},
});
await showVisit();
keepUpToDate();
for (const type of ["storage", "pageshow"]) window.addEventListener(type, showVisit);
document.addEventListener("visibilitychange", () => document.hidden || showVisit());
window.addEventListener("online", () => showVisit().then(keepUpToDate));
setInterval(showVisit, IDLE_CHECK_MS);
}
startGuide();
})();
