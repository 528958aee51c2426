// The guide's side of the screens: a tap is a link, and the visit and the ranking are on the phone.

import { afterNextFrame } from "../../../reader/screens/static/js/dom.js";
import { pickLanguage } from "../../../reader/screens/static/js/language.js";
import { startScreens } from "../../../reader/screens/static/js/screens.js";
import { Editions } from "./editions.js";
import { GuideFiles } from "./files.js";
import { Items } from "./items.js";
import { AddressNavigation } from "./navigation.js";
import { pathOf, readGuide } from "./parts.js";
import { Pictures } from "./pictures.js";
import { firstList, listAfter } from "./rows.js";
import { Store } from "./store.js";
import { IDLE_SECONDS, StoredVisit } from "./visit.js";

const IDLE_CHECK_MS = 60_000;

async function startGuide() {
  const guide = readGuide();
  const store = new Store();
  const files = new GuideFiles(store);
  const items = new Items(guide, files);
  const { picture, thumbnail } = new Pictures(guide, files, store);
  const visit = new StoredVisit(guide.id);
  let otherTabs = null;
  let screens = null;
  let taps = 0;
  let tapped = null;
  let showings = 0;
  let saved;
  let visitShown;
  let hasBadLink = false;

  const language = () => pickLanguage(guide.venue, [visit.read().language ?? [], navigator.languages].flat());

  function listFor(stops) {
    const { content } = language();
    return listAfter(stops, guide.ranking, (number) => items.row(number, content));
  }

  const editions = new Editions(guide, files, store, {
    language: () => language().code,
    isBusy: () => screens.isBusy || (document.hasFocus() && document.activeElement.matches("input")),
    lacksList: () => Boolean(screens.state.trouble),
    stateToCarry: () => ({ search: screens.search }),
    onChanged: () => otherTabs?.postMessage("edition"),
    async onDownloaded(now) {
      if (!now || now === saved) return;
      saved = now;
      await showVisit();
      document.body.dataset.saved = saved;
    },
  });
  const { search, reloadedFor, ...otherState } = history.state ?? {};
  if (reloadedFor) history.replaceState(otherState, "");

  const navigation = new AddressNavigation({
    tap(number) {
      visit.addStop(number);
      taps += 1;
      tapped = number;
      if (!screens) return;
      noticeEnd();
      // The address is the item's only after this returns.
      queueMicrotask(() => {
        editions.reloadIfDue(true);
        showVisit().then(checkEdition);
      });
    },
    badLink: () => (screens ? screens.notify("notice.bad_link") : (hasBadLink = true)),
    move: () => visit.keepForReload(),
  });
  navigation.start();

  const checkEdition = () => editions.check(tapped, visit.read().stops.length <= 1);

  /** A tab that was asleep may have missed the end of its visit, and even the start of the next. */
  function noticeEnd() {
    const { startedAt } = visit.read();
    const hasEnded = visitShown !== undefined && startedAt !== visitShown;
    visitShown = startedAt;
    if (hasEnded) screens.reset();
  }

  async function showVisit() {
    const showing = ++showings;
    noticeEnd();
    const { stops, language: chosen, tour } = visit.read();
    const seen = [...new Set(stops)].map((number) => ({ number }));
    const state = { taps, here: stops[stops.length - 1], visit: seen, settings: { language: chosen, tour: tour ?? "" }, saved };
    try {
      state.next = stops.length ? await listFor(stops) : firstList(guide.ranking);
    } catch {
      state.trouble = "network";
    }
    if (showing === showings) await screens.show(state);
  }

  const read = async (name) => (name === "venue.json" ? guide.venue : files.json(pathOf(guide, name.slice(0, -".json".length))));
  screens = await startScreens({
    content: { read, card: items.card, allCards: items.allCards, story: items.story, picture, thumbnail, url: (name) => `media/${name}` },
    navigation,
    ownPhone: true,
    leavesApp: true,
    idleSeconds: IDLE_SECONDS,
    languages: navigator.languages,
    actions: {
      used: () => visit.markUsed(),
      listFor: (number) => listFor([...visit.read().stops, number]),
      async choose(choice) {
        visit.choose(choice);
        await showVisit();
        if (choice.language) editions.check();
      },
      async forget() {
        visit.erase();
        otherTabs?.postMessage("forget");
        await showVisit();
        return "notice.forgotten_own_phone";
      },
    },
  });
  if (search) screens.search = search;
  await showVisit();
  if (hasBadLink) screens.notify("notice.bad_link");
  checkEdition();

  // Another tab may have tapped or forgotten, or the visit may have been left idle.
  window.addEventListener("storage", showVisit);
  setInterval(showVisit, IDLE_CHECK_MS);
  const catchUp = () => showVisit().then(() => editions.check());
  window.addEventListener("pageshow", ({ persisted }) => persisted && catchUp());
  document.addEventListener("visibilitychange", () => document.hidden || catchUp());
  window.addEventListener("online", catchUp);
  await afterNextFrame();
  otherTabs = new BroadcastChannel(`tagtrail-guide-${guide.id}`);
  otherTabs.onmessage = ({ data }) => {
    if (data === "edition") return editions.check();
    // Without storage each tab has a visit of its own, and with no stop there is none whose end it could notice.
    visit.eraseUnstored();
    screens.reset();
    showVisit();
  };
}

// early.js looks for this.
document.documentElement.dataset.started = "";
startGuide();
