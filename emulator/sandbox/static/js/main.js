// Puts the page together, and carries the chosen phone from tag to tag.

import { Feed, pause } from "/app/api.js";
import { ledByTour } from "/screens/js/tours.js";
import { startCrowd } from "./crowd.js";
import { all, byId, choice, prefersStillness, snackbar } from "./dom.js";
import { drawIcons } from "./icons.js";
import { InsideTheTag } from "./inside.js";
import { api, startLentReader } from "./lent-reader.js";
import { listenToMap } from "./map-input.js";
import { VenueMap } from "./map.js";
import { OrdinaryPhone } from "./ordinary-phone.js";
import { panesTakeTurns, showPane, startPanes } from "./panes.js";
import { startSearch } from "./search.js";

const OVERVIEW_POLL_MS = 1000;
const CLOCK_MS = 10_000;
const INTRODUCTION_MS = 1400;
const INTRODUCED = "tagtrail-introduced";

const CHANGES = {
  entered: "A crowd has been sent, so everybody's taps now go to a sandbox, and are not saved.",
  wiped: "The sandbox was started from empty tags, which ended every visit.",
  left: "The sandbox was left, which ended every visit. Taps go to the rehearsal's tags again.",
};

const venue = await api.getAtLast("venue");
document.title = `${venue.name} · tagtrail`;
byId("venue-name").textContent = venue.name;
byId("crowd-note").hidden = venue.is_demo;
drawIcons();
const introduces = venue.is_demo && !prefersStillness() && isFirstTime();
startPanes(introduces ? "phone" : "venue");

const map = new VenueMap(venue);
const inside = new InsideTheTag(api);
const overview = new Feed(api, "overview");
const ordinary = new OrdinaryPhone(api, venue, showVisit, () => inside.showTap());
const lent = await startLentReader(tapNumber);

choice(byId("phone-kinds"), "kind", (kind) => {
  byId("phone").dataset.kind = kind;
  byId("lent-note").hidden = kind !== "lent";
  byId("ordinary-note").hidden = kind === "lent";
  byId("pull").disabled = kind !== "lent";
  showVisit();
})("lent");
listenToMap(map, tapItem);
startSearch(map, tapItem);
startCrowd({ api, overview, map, resetTags });
for (const button of all("[data-unusable]")) button.addEventListener("click", () => touch({ unusable: button.dataset.unusable }));
byId("pull").addEventListener("change", ({ target }) => setPull(target.checked));
byId("publish").hidden = !venue.guide;
byId("publish").addEventListener("click", async () => (await ordinary.publish()) && snackbar("The guide now has what the tags hold."));

lent.feed.listen((screen, previous) => {
  byId("offline").hidden = !lent.feed.isDown;
  if (lent.feed.isDown) ordinary.forgetBuild();
  byId("nfc-icon").classList.toggle("off", !screen.settings.nfc);
  if (screen.visit_id !== previous.visit_id) inside.showTap();
  showVisit();
});
overview.listen(showOverview);
await overview.refresh();
showClock();
setInterval(showClock, CLOCK_MS);
if (introduces && !lent.feed.latest.visit.length) introduce();
document.body.dataset.ready = "";
followOverview();

function usesLentReader() {
  return byId("phone").dataset.kind === "lent";
}

function showVisit() {
  if (!usesLentReader()) {
    const { stops, next } = ordinary.visit;
    return map.showVisit(stops.at(-1), stops, next.map((id) => map.find(id)?.number));
  }
  const { here, visit, next } = lent.feed.latest;
  const numbers = (entries) => entries.map(({ number }) => number);
  if (lent.feed.isDown) map.showVisit(null, [], []);
  else map.showVisit(here, numbers(visit), numbers(ledByTour(next, lent.screens.tour, here)));
}

function showOverview(latest, previous) {
  map.showTrails(latest.steps);
  ordinary.followEnding(latest.ended_at);
  inside.refresh();
  const isOwnSandbox = latest.sandbox && !venue.is_demo;
  byId("leave-sandbox").hidden = byId("sandbox-banner").hidden = !isOwnSandbox;
  byId("ratings-banner").hidden = !latest.ratings_problem;
  byId("ratings-banner").textContent = latest.ratings_problem;
  if (previous && latest.changed_at !== previous.changed_at) snackbar(CHANGES[latest.change]);
}

async function followOverview() {
  for (;;) {
    await pause(OVERVIEW_POLL_MS);
    await overview.refresh();
  }
}

async function resetTags(action) {
  const answer = await api.post(action);
  overview.offer(answer?.overview);
  lent.feed.offer(answer?.screen);
}

/** Gives the inside of the tag, if it was read. */
async function touch(tag) {
  snackbar();
  const found = usesLentReader() ? (await lent.act("tap", tag))?.inside : await ordinary.touch(tag);
  // The list is drawn first, and the inside of the tag after that frame.
  if (found) requestAnimationFrame(() => setTimeout(() => inside.showTap(found, tag.item)));
  else if (usesLentReader() && !lent.feed.latest.settings.nfc) snackbar("NFC is off, so the reader did not notice the tag.");
  showPane("phone");
  // The map has just been hidden, and the focus with it.
  if (panesTakeTurns()) byId(usesLentReader() ? "lent-screen" : "guide-screen").focus();
  return found;
}

async function tapItem(item) {
  const pull = byId("pull");
  if (!pull.checked || pull.disabled) return touch({ item: item.id });
  const writes = Math.min(99, Math.max(0, Math.round(byId("pull-after").valueAsNumber || 0)));
  const found = await touch({ item: item.id, pull_after: writes });
  if (found?.pulled_away) setPull(false);
  else if (found) snackbar("That tap was over before the reader left. Try a new tag, or fewer writes.");
}

function setPull(isOn) {
  byId("pull").checked = isOn;
  byId("pull-when").hidden = !isOn;
}

/** With no number, it takes the busiest item. */
function tapNumber(number) {
  return tapItem(map.byNumber.get(number ?? overview.latest?.busiest) ?? map.items[0]);
}

function showClock() {
  byId("clock").textContent = new Date().toLocaleTimeString([], { timeStyle: "short" });
}

function isFirstTime() {
  try {
    const before = localStorage.getItem(INTRODUCED);
    localStorage.setItem(INTRODUCED, "yes");
    return !before;
  } catch {
    return false;
  }
}

/** In the demo, the reader makes a newcomer's first tap by itself, unless they get there first. */
function introduce() {
  const timer = setTimeout(() => tapNumber(null), INTRODUCTION_MS);
  for (const target of [window, byId("lent-screen").contentWindow]) {
    for (const name of ["pointerdown", "keydown", "click"]) target.addEventListener(name, () => clearTimeout(timer), { once: true });
  }
}
