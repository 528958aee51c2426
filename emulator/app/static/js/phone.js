// The phone's frame: which screen shows, the settings, the visit, and forgetting.

import { act, becomeStranger, post, screens } from "./api.js";
import { byId, choice, html, plural, redraw, snackbar, speak } from "./dom.js";
import { alertSheet, emptyState, explore, inWords, stars } from "./explore.js";

const CLOCK_MS = 10_000;

/** `hand` moves an emulated phone about the venue. A real reader has none. */
export function startPhone(venue, hand) {
  const titles = { explore: venue.name, visit: "My visit", settings: "Settings" };
  const open = choice(byId("tabs"), "screen", (name) => {
    for (const other in titles) byId(other).hidden = other !== name;
    byId("screen-title").textContent = titles[name];
  }, "aria-current");
  open("explore");
  startSettings(venue);
  startEndings(open);
  if (hand) startClock();

  screens.listen((screen, previous) => {
    if (screen.taps !== previous?.taps || (screen.trouble && !previous?.trouble)) {
      open("explore");
      byId("explore").scrollTop = 0;
    }
    if (previous?.visit.length && !screen.visit.length) byId("confirm").close("");
    byId("explore").classList.toggle("arriving", screen.here?.id !== previous?.here?.id);
    const lostFocus = [redraw(byId("explore"), explore(screen, hand)), redraw(byId("stops"), stops(screen))];
    if (JSON.stringify(screen.alert) !== JSON.stringify(previous?.alert)) {
      lostFocus.push(redraw(byId("alert"), screen.alert && alertSheet(screen.alert)));
    }
    if (lostFocus.includes(true)) byId("screen-title").focus({ preventScroll: true });
    byId("stop-count").textContent = screen.visit.length || "";
    byId("nfc-icon")?.classList.toggle("off", !screen.settings.nfc);
    byId("idle-note")?.replaceChildren(`A new visit also begins after ${duration(screen.idle_s)} without use.`);
    showSettings(venue, screen.settings);
    speak(inWords(screen));
    // Not queued behind `act`, so that a slow repository never holds up the next tap.
    if (screen.prediction === "due" && screen.tap) post("predict").then((next) => screens.offer(next));
  });
}

function duration(seconds) {
  if (seconds % 3600 === 0) return plural(seconds / 3600, "hour");
  return seconds % 60 === 0 ? plural(seconds / 60, "minute") : plural(seconds, "second");
}

function startClock() {
  const tick = () => byId("clock").replaceChildren(new Date().toLocaleTimeString([], { timeStyle: "short" }));
  tick();
  setInterval(tick, CLOCK_MS);
}

function stops(screen) {
  if (!screen.visit.length) return emptyState("route", "No stops yet", "The tags that you touch are listed here.");
  const stop = (item) =>
    html("li", {},
      html("b", {}, item.name),
      html("small", {}, [item.room, !item.counted && "not counted yet"].filter(Boolean).join(" · ")),
      screen.settings.ratings && stars(item, screen.stars));
  return html("ol", { "aria-label": "Stops so far" }, screen.visit.map(stop));
}

function startSettings(venue) {
  const form = byId("settings");
  const { top, same_room: sameRoom, ratings } = form.elements;
  sameRoom.disabled = venue.always_same_room || !venue.has_rooms;
  if (sameRoom.disabled) {
    byId("same-room-note").textContent = venue.has_rooms ? "Always on in this venue" : "This venue is all one room";
  }
  ratings.disabled = !venue.offers_ratings;
  byId("ratings-note").textContent = venue.offers_ratings
    ? "Get predicted ratings. The venue keeps your stars under a random name."
    : "This venue does not collect ratings";
  top.addEventListener("input", () => showTop(top));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", async ({ target }) => {
    unsentSettings += 1;
    await act("settings", { [target.name]: target === top ? top.valueAsNumber : target.checked });
    unsentSettings -= 1;
    showSettings(venue, screens.latest.settings);
  });
}

let unsentSettings = 0;

function showSettings(venue, settings) {
  // An answer to an earlier change must not undo a later one on the screen.
  if (unsentSettings) return;
  for (const input of byId("settings").querySelectorAll("input")) {
    if (input.type === "range") input.value = settings[input.name];
    else input.checked = settings[input.name] || (input.name === "same_room" && venue.always_same_room);
  }
  showTop(byId("settings").elements.top);
}

function showTop(slider) {
  byId("top-shown").value = slider.value;
  slider.style.setProperty("--share", (slider.value - slider.min) / (slider.max - slider.min));
}

function startEndings(open) {
  const startAfresh = (message) => {
    open("explore");
    byId("screen-title").focus({ preventScroll: true });
    snackbar(message);
  };
  for (const id of ["new-visit", "start"]) {
    byId(id)?.addEventListener("click", async () => (await act("new-visit")) && startAfresh("A new visit has begun."));
  }

  const dialog = byId("confirm");
  byId("forget").addEventListener("click", () => {
    const rated = Object.keys(screens.latest.stars).length > 0;
    byId("confirm-text").textContent = [
      "This erases your visit and your settings.",
      rated && "Your ratings are erased too, as soon as the venue's repository answers.",
      "The totals on the tags stay, and do not name you.",
    ].filter(Boolean).join(" ");
    dialog.returnValue = "";
    // Not showModal, which would cover the whole page and not just the phone.
    dialog.show();
    byId("app").inert = true;
  });
  dialog.addEventListener("keydown", ({ key }) => key === "Escape" && dialog.close(""));
  dialog.addEventListener("close", async () => {
    byId("app").inert = false;
    byId("forget").focus();
    if (dialog.returnValue === "forget" && (await act("forget"))) {
      becomeStranger();
      startAfresh("You are forgotten.");
    }
  });
}
