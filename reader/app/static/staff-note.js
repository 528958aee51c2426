// What a lent device tells staff about a USB stick, over the whole screen. It is in English, as the console is.

import { closeDialogs } from "/screens/js/dialogs.js";
import { html, redraw } from "/screens/js/dom.js";
import { icon } from "/screens/js/icons.js";

/** @typedef {{kind: string, title: string, lines: string[], device_name?: string}} Note */

/** @type {Note} */
const WAITING = {
  kind: "waiting",
  title: "Waiting for its first stick",
  lines: ["In tagtrail's console, open Devices and put a pack on a USB stick. Then plug the stick in here."],
};

const cover = html("section", { id: "staff-note", role: "status", lang: "en", dir: "ltr", hidden: true });
document.body.append(cover);

/**
 * @param {Note | null} given
 * @param {boolean} hasVenue
 * @param {() => void} dismiss
 */
export function showStaffNote(given, hasVenue, dismiss) {
  const note = given ?? (hasVenue ? null : WAITING);
  cover.hidden = !note;
  redraw(cover, note, () => note && contents(note, dismiss));
  if (!hasVenue) document.body.dataset.ready = "";
}

/**
 * @param {Note} note
 * @param {() => void} dismiss
 */
function contents({ kind, title, lines, device_name: name }, dismiss) {
  closeDialogs();
  const hasEnded = kind === "good" || kind === "bad";
  return html("div", { class: kind },
    html("h1", {}, hasEnded && icon(kind === "good" ? "check" : "warning"), title),
    lines.map((line) => html("p", {}, line)),
    kind === "working" && html("progress", { "aria-label": title }),
    hasEnded && html("footer", {},
      html("p", {}, name && ["This device is ", html("b", { id: "device-name" }, name)]),
      html("button", { class: "button filled", onclick: dismiss }, "OK")));
}
