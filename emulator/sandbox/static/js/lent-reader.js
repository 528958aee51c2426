// The emulated lent reader. A random secret, kept by this browser, is all that makes it a visitor.

import { Api } from "/app/api.js";
import { byId, snackbar } from "./dom.js";

const KEY = "tagtrail-visitor";
const POLL_MS = 1000;

let newSecret = crypto.randomUUID();

function secret() {
  try {
    if (!localStorage.getItem(KEY)) localStorage.setItem(KEY, newSecret);
    return localStorage.getItem(KEY);
  } catch {
    return newSecret; // Storage is blocked, so the visit lasts as long as the page.
  }
}

function changeSecret(outcome) {
  // Ratings that stay can only ever be erased with this secret.
  if (outcome === "forgotten_ratings_stay") return;
  newSecret = crypto.randomUUID();
  try {
    localStorage.removeItem(KEY);
  } catch {
    // Nothing was kept.
  }
}

export const api = Object.assign(new Api(), { headers: () => ({ "X-Visitor": secret() }), onrefusal: snackbar });

/** `tap` gets an item's number, or null for any. Gives what `startPhone` gives. */
export async function startLentReader(tap) {
  const frame = byId("lent-screen");
  const ready = new Promise((resolve) => frame.addEventListener("ready", resolve, { once: true }));
  frame.src = "/static/phone.html";
  const startPhone = (await ready).detail;
  return startPhone(api, POLL_MS, {
    leavesApp: true,
    settings: ["nfc"],
    ratingsNote: "settings.ratings.erasing_any_time",
    actions: { tap },
    onforgotten: changeSecret,
  });
}
