// The guide's side of the screens: a tap is a link, and the visit and the ranking are on the phone.

import { afterNextFrame } from "../../../reader/screens/static/js/dom.js";
import { sound } from "../../../reader/screens/static/js/player.js";
import { startScreens } from "../../../reader/screens/static/js/screens.js";
import { readDescription } from "./fetching.js";
import { GuideFiles } from "./files.js";
import { AddressNavigation } from "./navigation.js";
import { placesToStart, whereToGo } from "./rows.js";
import { IDLE_SECONDS, StoredVisit } from "./visit.js";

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
    // Asked for now, so that they arrive together with the rows. A failure shows when the screen is drawn.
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
      // A recording is not cut short. The next tap takes the new edition then.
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

  // Another tab may have tapped or forgotten, or the visit may have been left idle.
  for (const type of ["storage", "pageshow"]) window.addEventListener(type, showVisit);
  document.addEventListener("visibilitychange", () => document.hidden || showVisit());
  window.addEventListener("online", () => showVisit().then(keepUpToDate));
  setInterval(showVisit, IDLE_CHECK_MS);
}

startGuide();
