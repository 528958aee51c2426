// One sound for the whole page, so that it plays on while the visitor looks up the way, and one for all its tabs.

import { html, redraw } from "./dom.js";
import { icon } from "./icons.js";

const SOUND_EVENTS = ["play", "playing", "pause", "waiting", "timeupdate", "durationchange", "error", "emptied"];

/** The audio element and the item whose recording it holds. There is none until the visitor presses play. */
let audio = null;
let soundingItem = null;
let otherTabs = null;

/** By name, what is called whenever the sound changes or moves on. */
export const soundWatchers = {};

export const isPlaying = () => Boolean(audio) && !audio.paused && !audio.error;

export function silenceOtherTabs() {
  if (!window.BroadcastChannel) return;
  otherTabs ??= Object.assign(new BroadcastChannel("tagtrail-sound"), { onmessage: () => audio?.pause() });
  otherTabs.postMessage("pause");
}

/** Stops the recording, unless it is that of the item `except`. */
export function stopSound(except) {
  if (soundingItem === null || soundingItem === except) return;
  soundingItem = null;
  audio.removeAttribute("src");
  audio.load();
}

function newSound() {
  const made = new Audio();
  for (const type of SOUND_EVENTS) made.addEventListener(type, () => Object.values(soundWatchers).forEach((watcher) => watcher()));
  made.addEventListener("play", silenceOtherTabs);
  return made;
}

function playOrPause(app, url, number) {
  audio ??= newSound();
  if (audio.getAttribute("src") !== url || audio.error) audio.src = url;
  else if (!audio.paused) return audio.pause();
  soundingItem = number;
  audio.play().catch(({ name }) => name === "AbortError" || app.notify("audio.failed"));
}

/** Makes a button show what pressing it does. Says whether the recording is still on its way. */
function showOn(app, toggle, playing) {
  const loading = playing && audio.readyState < audio.HAVE_FUTURE_DATA;
  redraw(toggle, playing, () => icon(playing ? "pause" : "play"));
  toggle.setAttribute("aria-label", app.say(playing ? "audio.pause" : "audio.play"));
  toggle.classList.toggle("loading", loading);
  return loading;
}

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

let shownPlayer = null;

/** Controls for one recording of an item. Nothing is fetched until the visitor presses play. */
export function player(app, url, number) {
  const toggle = html("button", { class: "round sound", onclick: () => playOrPause(app, url, number) });
  const name = html("span", { class: "player-name", role: "status" });
  const time = html("span", { class: "player-time" });
  const position = html("input", {
    type: "range", value: 0, "aria-label": app.say("audio.position"), oninput: () => (audio.currentTime = position.value),
  });

  function update() {
    const isLoaded = audio?.getAttribute("src") === url;
    const length = isLoaded && Number.isFinite(audio.duration) ? audio.duration : 0;
    const loading = showOn(app, toggle, isLoaded && isPlaying());
    redraw(name, loading, () => app.say(loading ? "audio.loading" : "audio.play"));
    Object.assign(position, { disabled: !length, max: length, value: length && audio.currentTime });
    position.style.setProperty("--share", length && audio.currentTime / length);
    time.textContent = length ? `${clock(audio.currentTime)} / ${clock(length)}` : "";
  }

  (soundWatchers.player = update)();
  shownPlayer = { url, element: html("div", { class: "player" }, toggle, name, time, position) };
  return shownPlayer.element;
}

/** For the bar: pauses and resumes a recording whose own controls are on another screen. */
export function soundButton(app) {
  const toggle = html("button", { id: "sound", class: "sound", onclick: () => playOrPause(app, audio.getAttribute("src"), soundingItem) });
  function update() {
    const hasControls = shownPlayer?.element.isConnected && shownPlayer.url === audio?.getAttribute("src");
    toggle.hidden = soundingItem === null || audio.ended || Boolean(audio.error) || hasControls;
    if (!toggle.hidden) showOn(app, toggle, isPlaying());
  }
  (soundWatchers.bar = update)();
  return toggle;
}
