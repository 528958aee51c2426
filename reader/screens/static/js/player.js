// One sound for the whole page, so that it plays on while the visitor looks up the way.

import { html, redraw } from "./dom.js";
import { icon } from "./icons.js";

export const sound = Object.assign(new Audio(), { preload: "none" });

export function stopSound() {
  if (!sound.hasAttribute("src")) return;
  sound.removeAttribute("src");
  sound.load();
}

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** Controls for one recording. Nothing is fetched until the visitor presses play. */
export function player(app, url) {
  const isLoaded = () => sound.getAttribute("src") === url;
  const toggle = html("button", { class: "round filled", onclick: playOrPause });
  const time = html("span", { class: "player-time" });
  const position = html("input", {
    type: "range", value: 0, "aria-label": app.say("audio.position"), oninput: () => (sound.currentTime = position.value),
  });

  function playOrPause() {
    if (!isLoaded() || sound.error) sound.src = url;
    else if (!sound.paused) return sound.pause();
    sound.play().catch(({ name }) => name === "AbortError" || app.notify("audio.failed"));
  }

  function update() {
    const playing = isLoaded() && !sound.paused && !sound.error;
    const length = isLoaded() && Number.isFinite(sound.duration) ? sound.duration : 0;
    redraw(toggle, playing, () => icon(playing ? "pause" : "play"));
    toggle.setAttribute("aria-label", app.say(playing ? "audio.pause" : "audio.play"));
    Object.assign(position, { disabled: !length, max: length, value: length && sound.currentTime });
    position.style.setProperty("--share", length && sound.currentTime / length);
    time.textContent = length ? `${clock(sound.currentTime)} / ${clock(length)}` : "";
  }

  sound.onplay = sound.onpause = sound.ontimeupdate = sound.ondurationchange = sound.onerror = update;
  update();
  return html("div", { class: "player" }, toggle, html("span", { class: "player-name" }, app.say("audio.play")), time, position);
}
