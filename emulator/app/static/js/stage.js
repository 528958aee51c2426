// Everything around an emulated phone, and the hand that carries it from tag to tag.

import { act, pictures, screens } from "./api.js";
import { startCrowd } from "./crowd.js";
import { all, byId, choice, prefersStillness, snackbar } from "./dom.js";
import { startInside } from "./inside.js";
import { VenueMap } from "./map.js";
import { startSearch } from "./search.js";

const PICTURE_POLL_MS = 1500;
const INTRODUCTION_MS = 1400;

let map;
const showPane = choice(byId("panes"), "pane", (pane) => {
  const takesTurns = byId("panes").offsetParent !== null;
  if (takesTurns && pane !== document.body.dataset.pane) scrollTo(0, 0);
  document.body.dataset.pane = pane;
});

async function touch(what) {
  const succeeded = await act("tap", what);
  if (!screens.latest.settings.nfc) snackbar("NFC is off, so the phone did not notice the tag.");
  showPane("phone");
  // On a narrow screen the map has just been hidden, and the focus with it.
  if (!byId("venue").offsetParent) byId("screen-title").focus({ preventScroll: true });
  return succeeded && screens.latest.settings.nfc;
}

export const hand = {
  async tap(item) {
    const [pull, after] = [byId("pull"), byId("pull-after")];
    const pullAfter = pull.checked ? Math.min(99, Math.max(0, Math.round(after.valueAsNumber || 0))) : null;
    if (!(await touch({ item, pull_after: pullAfter })) || pullAfter === null) return;
    if (screens.latest.tap?.pulled_away) pull.click();
    else snackbar("That tap was over before the phone left. Try a new tag, or fewer writes.");
  },
  tapAny: () => hand.tap(map.find(pictures.latest?.busiest)?.id ?? map.items[0].id),
};

export async function startStage(venue) {
  byId("venue-name").textContent = venue.name;
  showPane("venue");
  map = new VenueMap(venue, hand.tap);
  startSearch(venue, map, hand.tap);
  startCrowd(venue, map);
  startInside();
  for (const button of all("[data-stray]")) button.addEventListener("click", () => touch({ stray: button.dataset.stray }));
  byId("pull").addEventListener("change", ({ target }) => (byId("pull-when").hidden = !target.checked));
  screens.listen((screen) => map.showVisit(screen));
  pictures.listen((picture) => map.showTrails(picture.steps));

  await Promise.all([screens.refresh(), pictures.refresh()]);
  pictures.follow(PICTURE_POLL_MS);
  if (venue.mode === "demo" && screens.latest?.taps === 0 && !prefersStillness()) introduce();
}

/** In the demo, the phone makes the first tap by itself, unless the newcomer gets there first. */
function introduce() {
  const timer = setTimeout(() => act("tap", { item: pictures.latest.busiest ?? map.items[0].id }), INTRODUCTION_MS);
  for (const name of ["pointerdown", "keydown", "click"]) addEventListener(name, () => clearTimeout(timer), { once: true });
}
