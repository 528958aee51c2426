// Talks to the app. A random secret, kept by this browser, is all that makes it a visitor.

import { byId, pause, snackbar } from "./dom.js";

const KEY = "tagtrail-visitor";
let unkept = crypto.randomUUID();

function secret() {
  try {
    if (!localStorage.getItem(KEY)) localStorage.setItem(KEY, unkept);
    return localStorage.getItem(KEY);
  } catch {
    return unkept; // Storage is blocked, so the visit lasts as long as the page.
  }
}

export function becomeStranger() {
  unkept = crypto.randomUUID();
  try {
    localStorage.removeItem(KEY);
  } catch {
    // Nothing was kept.
  }
}

/** The answer, or null if there is nothing new or the request failed. The visitor is told of a failure. */
async function request(path, options) {
  let response, answer;
  try {
    const headers = { "X-Visitor": secret(), "Content-Type": "application/json" };
    response = await fetch(`/api/${path}`, { ...options, headers });
    answer = response.status === 204 ? null : await response.json();
  } catch {
    byId("offline").hidden = false;
    return null;
  }
  // The app that has come back may be showing another venue.
  if (!byId("offline").hidden) location.reload();
  if (!response.ok) snackbar(answer.error);
  return response.ok ? answer : null;
}

export const get = (path) => request(path, {});
export const post = (path, body = {}) => request(path, { method: "POST", body: JSON.stringify(body) });

/** Something that the app revises. Answers may arrive out of order, and only a newer one is shown. */
export class Feed {
  latest = null;
  #path;
  #listeners = [];

  constructor(path) {
    this.#path = path;
  }

  listen(listener) {
    this.#listeners.push(listener);
  }

  offer(value) {
    if (!value || value.revision <= (this.latest?.revision ?? 0)) return;
    const previous = this.latest;
    this.latest = value;
    for (const listener of this.#listeners) listener(value, previous);
  }

  async refresh() {
    this.offer(await get(`${this.#path}?after=${this.latest?.revision ?? 0}`));
  }

  async follow(everyMs) {
    for (;;) {
      await pause(byId("offline").hidden ? everyMs : 1000);
      await this.refresh();
    }
  }
}

export const screens = new Feed("screen");
export const pictures = new Feed("floor");

let queue = Promise.resolve();

/** Does something to the phone, after whatever was asked before it. Says whether it worked. */
export function act(path, body) {
  queue = queue.then(() => post(path, body));
  return queue.then((screen) => {
    screens.offer(screen);
    return screen !== null;
  });
}
