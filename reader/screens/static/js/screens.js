// The visitor's screens: the frame, which view is showing, and the state that a backend pushes in.
//
// A backend (the guide, or a lent device's server) knows the visit and the list, by item number. The screens
// look up names and pictures in the visitor's language, and call the backend's `actions` for anything that
// changes a visit.

import { Catalogue } from "./catalogue.js";
import { closeDialogs, openAlert, openLanguages, startNewVisit } from "./dialogs.js";
import { afterNextFrame, html, redraw } from "./dom.js";
import { useThemes, venueLogo } from "./face.js";
import { icon } from "./icons.js";
import { pickLanguage } from "./language.js";
import { heading, troubleMessage } from "./parts.js";
import { isPlaying, silenceOtherTabs, soundButton, soundWatchers, stopSound } from "./player.js";
import { servedFiles } from "./served-files.js";
import { ledByTour, toursOf } from "./tours.js";
import { itemView } from "./views/item.js";
import { searchView } from "./views/search.js";
import { settingsView } from "./views/settings.js";
import { toursView } from "./views/tours.js";
import { visitView } from "./views/visit.js";
import { wayView } from "./views/way.js";
import { welcomeView } from "./views/welcome.js";

/**
 * @typedef {object} Options
 * @property {string | object} content The path under which a server gives content.py's files, or a source like served-files.js's.
 * @property {object} [actions] `choose(settings)`, `listFor(number)`, `newVisit()`, `forget()`, `rate(number, stars)`, `dismiss()`,
 *   `used()` and the emulator's `tap(number)`. A button whose action is missing is not shown.
 * @property {object} [navigation] In place of PageNavigation.
 * @property {readonly string[]} [languages] Those that the visitor reads, until they choose one.
 * @property {string[]} [settings] The names of those to offer.
 * @property {string} [ratingsNote] The key of the words on erasing ratings.
 * @property {number} [idleSeconds] The time-out to state.
 * @property {boolean} [ownPhone] For the guide, whose words differ.
 * @property {boolean} [leavesApp] Whether links to the venue's website are shown.
 * @property {Function} [keyboard] keyboard.js's, for a device without keys.
 */

/**
 * What `show` is given, whole, at every change.
 * @typedef {object} State
 * @property {number} [taps] When this changes, the screens go to the item `here`.
 * @property {number | null} [here]
 * @property {{number: number, why: string, keyword?: number, predicted?: number}[]} [next]
 * @property {{number: number, status?: string}[]} [visit]
 * @property {string} [status] Whether this tap was counted. `note` is the key of the words on why not.
 * @property {string} [note]
 * @property {boolean} [retry] Whether to touch the tag again.
 * @property {string} [alert] Names a sheet about a tag.
 * @property {string} [trouble] Names a message in place of the whole screen or, for `network`, of the list.
 * @property {Record<string, unknown>} [settings] What `actions.choose` was given, `language` and `tour` included.
 * @property {Record<number, number>} [stars]
 * @property {string} [prediction] `unavailable` is said.
 * @property {string} [saved] What the phone has for use without a connection: `all` or `text`.
 */

const VIEWS = { welcome: welcomeView, item: itemView, way: wayView, tours: toursView, search: searchView, visit: visitView, settings: settingsView };
const NO_VISIT = { taps: 0, here: null, next: [], visit: [], settings: {}, stars: {} };
const HOME = { view: "now" };
const NOTICE_MS = 7000;
const USE_EVERY_MS = 1000;

/** Back and forth without the browser's history, which would outlast a visit on a shared device. */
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

export class Screens {
  /** @type {Record<string, any>} */
  state = NO_VISIT;
  search = { query: "" };
  #bar = html("header", { id: "bar" });
  #main = html("main");
  #tabs = html("nav", { id: "tabs" });
  #notice = html("p", { id: "notice", role: "status" });
  #spoken = html("p", { class: "unseen", role: "status" });
  /** The visitor's language and tour. They hold until a state gives others, or the visit ends. */
  #chosen = {};
  #scrolls = new Map();
  #showing = null;
  #drawings = 0;
  #alerted = "";
  #noticeTimer;

  constructor(options, source, venue) {
    this.options = options;
    this.source = source;
    this.venue = venue;
    this.actions = options.actions ?? {};
    this.navigation = options.navigation ?? new PageNavigation();
    this.navigation.onchange = () => this.#draw();
    this.catalogue = this.#catalogueFor();
    useThemes(venue.themes);
    document.body.append(this.#bar, this.#main, this.#tabs, this.#notice, this.#spoken);
    this.#ignoreSecondTouches();
    if (this.actions.used) reportUse(this.actions.used);
    if (!options.leavesApp) {
      // The browser's menus for a long press or a selection offer ways out of a lent device's app.
      document.addEventListener("contextmenu", (event) => event.preventDefault());
      document.body.classList.add("enclosed");
    }
  }

  say = (key, values) => this.catalogue.say(key, values);

  get tour() {
    return this.#chosen.tour ? toursOf(this).find(({ id }) => id === this.#chosen.tour) : undefined;
  }

  /** The list as it is shown: led by the tour, and without items whose cards have not arrived. */
  get next() {
    return ledByTour(this.state.next, this.tour, this.state.here).filter(({ number }) => !this.catalogue.card(number).missing);
  }

  /** Whether a reload would cut a recording short, or wipe what the visitor is doing. */
  get isBusy() {
    return isPlaying() || Boolean(this.#main.querySelector("#query")?.value) || document.querySelector("dialog") !== null;
  }

  /** @param {State} state */
  show(state) {
    const before = this.state;
    this.state = { ...NO_VISIT, ...Object.fromEntries(Object.entries(state).filter(([, value]) => value != null)) };
    const { language = this.#chosen.language, tour = this.#chosen.tour } = this.state.settings;
    this.#chosen = { language, tour };
    this.catalogue = this.#catalogueFor(language);
    if (this.state.taps !== before.taps && this.state.here !== null) {
      closeDialogs();
      stopSound(this.state.here);
      // On Android each tap opens a new tab, which has no button for the recording of the one before.
      afterNextFrame().then(() => isPlaying() || silenceOtherTabs());
      this.#notice.replaceChildren();
      this.#scrolls.clear();
      this.navigation.arrive();
      if (this.#showing) window.scrollTo(0, 0);
    }
    return this.#draw();
  }

  /** Leaves nothing of the last visitor on the screen. */
  reset() {
    closeDialogs();
    stopSound();
    this.#notice.replaceChildren();
    this.search = { query: "" };
    this.#scrolls.clear();
    this.navigation.reset();
    this.#chosen = {};
    this.catalogue = this.#catalogueFor();
    // The view is made afresh, since it may hold what was typed.
    if (this.#showing) this.#showing.key = null;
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
    if (catalogue.card(this.state.here).missing && !this.catalogue.card(this.state.here).missing) return this.notify("notice.failed");
    stopSound();
    Object.assign(this, { catalogue, search: { query: "" } });
    return this.#choose({ language: language.code });
  }

  /** An empty id leaves the tour. */
  chooseTour(id) {
    return this.#choose({ tour: id });
  }

  #choose(choice) {
    Object.assign(this.#chosen, choice);
    this.actions.choose?.(choice);
    return this.#draw();
  }

  /** The list of an item that is only looked at. Empty if it can't be had. */
  async listFor(number) {
    const entries = (await Promise.resolve(this.actions.listFor?.(number)).catch(() => null)) ?? [];
    await this.catalogue.load(entries.map((entry) => entry.number));
    return entries.filter((entry) => !this.catalogue.card(entry.number).missing);
  }

  /** Ends the visit by one of the backend's actions, and says so in the language that the visitor was reading. */
  async end(action, notice) {
    const { say } = this.catalogue;
    const answer = await this.actions[action]();
    if (answer === false) return;
    await this.reset();
    this.#showNotice(say(typeof answer === "string" ? answer : notice));
  }

  /** The second half of a double tap must not press whatever the first half brought under the finger. */
  #ignoreSecondTouches() {
    let viewTouched = null;
    const check = (event) => {
      if (event.detail > 1 && viewTouched !== this.#showing && this.#main.contains(event.target)) event.stopPropagation();
      else viewTouched = this.#showing;
    };
    document.addEventListener("click", check, { capture: true });
  }

  #catalogueFor(code) {
    const language = pickLanguage(this.venue, [code ?? [], this.options.languages ?? []].flat());
    return language === this.catalogue?.language ? this.catalogue : new Catalogue(this.source, this.venue, language);
  }

  async #draw() {
    const drawing = ++this.#drawings;
    const { state, catalogue, tour } = this;
    const asked = this.navigation.route;
    const isHome = !this.#canShow(asked);
    let route = !isHome ? asked : state.here === null ? { view: "welcome" } : { view: "item", number: state.here };
    const entries = route.view === "visit" ? state.visit : ledByTour(state.next, tour, state.here);
    const listed = [...entries.map(({ number }) => number), ...((route.view === "tours" && tour?.stops) || [])];
    // A lost connection takes away only what has not arrived. Any other trouble takes the whole screen.
    let trouble = state.trouble === "network" ? null : state.trouble;
    const [words] = await Promise.allSettled([catalogue.loadWords(), catalogue.load(trouble ? [] : [route.number, state.here, ...listed])]);
    if (drawing !== this.#drawings) return;
    const card = catalogue.card(route.number);
    if (words.status === "rejected" || card.missing) trouble ??= this.options.ownPhone ? "network" : "app";
    if (route.view === "way" && !catalogue.hasPlan(card)) route = { ...route, view: "item" };
    this.#drawFrame(route);
    this.#drawView(trouble ? { trouble } : route);
    soundWatchers.bar();
    const alerted = state.alert && !trouble ? `${state.alert} ${state.taps}` : "";
    if (alerted !== this.#alerted) alerted ? openAlert(this, state.alert) : closeDialogs("#alert");
    this.#alerted = alerted;
    const spoken = !trouble && this.#inWords();
    redraw(this.#spoken, spoken, () => spoken);
    document.body.dataset.ready = "";
  }

  /** An address may name anything. */
  #canShow({ view, number }) {
    return ["item", "way"].includes(view) ? number !== undefined : [...this.#innerTabs(), "welcome"].includes(view);
  }

  #innerTabs() {
    return [this.venue.tours.length && "tours", "search", "visit", this.options.settings?.length && "settings"].filter(Boolean);
  }

  #drawFrame(route) {
    const { code, words_in: lang, direction } = this.catalogue.language;
    Object.assign(document.documentElement, { lang, dir: direction });
    const title = this.venue.title || this.say("bar.guide");
    // The title never names the item, since the browser's history would keep it.
    document.title = title;
    const isWelcome = route.view === "welcome";
    const isHome = this.state.here === null ? isWelcome : route.view === "item" && route.number === this.state.here;
    const isInner = !isHome && (isWelcome || route.number !== undefined);
    const barButton = (id, label, onclick, ...children) =>
      html("button", { id, "data-key": id, "aria-label": label, onclick }, children);
    redraw(this.#bar, [code, this.say("bar.back"), isInner, isWelcome], () => [
      isInner && barButton("back", this.say("bar.back"), () => this.navigation.back(), icon("back")),
      html("div", { class: "venue" }, !isWelcome &&
        barButton("home", title, () => this.go({ view: "welcome" }), venueLogo(this), html("bdi", {}, title))),
      soundButton(this),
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
    redraw(this.#tabs, [this.say("tab.search"), code, current], () => this.say("tab.search") && ["now", ...this.#innerTabs()].map(tab));
  }

  #drawView(route) {
    const key = JSON.stringify([route.view, route.number, route.trouble, this.catalogue.language.code]);
    if (key === this.#showing?.key) return this.#showing.update?.(this.state);
    const isFirst = !this.#showing;
    this.#showing?.leave?.();
    const view = (this.#showing = { key, ...(route.trouble ? this.#troubleView(route.trouble) : VIEWS[route.view](this, route)) });
    view.update?.(this.state);
    this.#main.replaceChildren(view.element);
    if (isFirst) return;
    // In a frame, this must not take the keyboard from the page around it.
    if (document.hasFocus()) view.element.querySelector("h1").focus({ preventScroll: true });
    window.scrollTo(0, 0);
    const scroll = this.#scrolls.get(key);
    this.#scrolls.delete(key);
    if (scroll) Promise.resolve(view.ready).then(() => requestAnimationFrame(() => window.scrollTo(0, scroll)));
  }

  #troubleView(trouble) {
    closeDialogs();
    if (trouble !== "network") stopSound();
    return { element: html("div", { class: "view" }, troubleMessage(this, trouble, heading)) };
  }

  /** A tap, for a screen reader. */
  #inWords() {
    const { here, retry, trouble } = this.state;
    if (here === null) return null;
    const names = this.next.map(({ number }) => this.catalogue.card(number).name).join(", ");
    const list = names ? `${this.say("next.short")}: ${names}.` : this.say(trouble ? "trouble.network.title" : "next.finished");
    return `${retry ? `${this.say("retry.text")} ` : ""}${this.catalogue.card(here).name}. ${list}`;
  }
}

function reportUse(used) {
  let reported = -Infinity;
  const report = () => {
    if (performance.now() - reported < USE_EVERY_MS) return;
    reported = performance.now();
    used();
  };
  // Not "scroll", which the screens also cause themselves when a visit ends.
  for (const type of ["pointerdown", "touchmove", "keydown", "wheel"]) window.addEventListener(type, report, { capture: true, passive: true });
  soundWatchers.use = () => isPlaying() && report();
}

/** @param {Options} options */
export async function startScreens(options) {
  const source = typeof options.content === "string" ? servedFiles(options.content) : options.content;
  return new Screens(options, source, await source.read("venue.json"));
}
