// The visitor's screens: the frame, which view is showing, and the state that a backend pushes in.
//
// A backend (the guide, or a lent device's server) knows the visit and the list, by item number. The screens
// look up names and pictures in the visitor's language, and call the backend's `actions` for anything that
// changes a visit. docs/reference/guide.md lists the options and the state.

import { Catalogue, servedFiles } from "./catalogue.js";
import { closeDialogs, openAlert, openLanguages, startNewVisit } from "./dialogs.js";
import { html, redraw } from "./dom.js";
import { icon } from "./icons.js";
import { pickLanguage } from "./language.js";
import { button, heading, message } from "./parts.js";
import { sound, stopSound } from "./player.js";
import { itemView } from "./views/item.js";
import { searchView } from "./views/search.js";
import { settingsView } from "./views/settings.js";
import { visitView } from "./views/visit.js";
import { wayView } from "./views/way.js";
import { welcomeView } from "./views/welcome.js";

const VIEWS = { welcome: welcomeView, item: itemView, way: wayView, search: searchView, visit: visitView, settings: settingsView };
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
      // The browser's menus for a long press or a selection offer ways out of a lent device's app.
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

  /** Leaves nothing of the last visitor on the screen. */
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
    // The title never names the item, since the browser's history would keep it.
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
        // In a frame, this must not take the keyboard from the page around it.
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

  /** A tap, for a screen reader. */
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
  // Not "scroll", which the screens also cause themselves when a visit ends.
  for (const type of ["pointerdown", "touchmove", "keydown", "wheel"]) window.addEventListener(type, report, { capture: true, passive: true });
  sound.addEventListener("timeupdate", () => sound.paused || report());
}

export async function startScreens(options) {
  const source = typeof options.content === "string" ? servedFiles(options.content) : options.content;
  return new Screens(options, source, await source.read("venue.json"));
}
