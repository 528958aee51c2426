// Sends simulated visitors through, a few at a time so that the trails can be seen to form.

import { pictures, post, screens } from "./api.js";
import { all, byId, figure, pause, plural, prefersStillness, redraw, snackbar, speak, svg } from "./dom.js";

const LARGEST_BATCH = 40;
const BATCH_MS = 170;
const CHART = { left: 32, right: 232, top: 8, bottom: 86 };

const percent = (share) => `${Math.round(100 * share)}%`;

export function startCrowd(venue, map) {
  const senders = all("[data-crowd]");
  let running = null;
  let left = 0;

  async function send(count) {
    left = count;
    while (left > 0) {
      const batch = Math.min(left, LARGEST_BATCH, Math.ceil((count - left + 1) / 9));
      left -= batch;
      const [answer] = await Promise.all([post("crowd", { count: batch }), pause(prefersStillness() ? 0 : BATCH_MS)]);
      if (!answer) return;
      pictures.offer(answer.picture);
      map.showWalks(answer.walks);
    }
    speak(byId("curve").getAttribute("aria-label"));
  }

  /** Shows either the buttons that send or the one that stops, and takes the focus along. */
  function swapButtons(shown, hidden, next) {
    const hadFocus = hidden.includes(document.activeElement);
    for (const button of shown) button.hidden = false;
    if (hadFocus) next.focus();
    for (const button of hidden) button.hidden = true;
  }

  const stop = byId("stop-crowd");
  for (const button of senders) {
    button.addEventListener("click", async () => {
      swapButtons([stop], senders, stop);
      await (running = send(Number(button.dataset.crowd)));
      swapButtons(senders, [stop], button);
    });
  }
  stop.addEventListener("click", () => (left = 0));

  const endings = {
    wipe: "Every tag in the sandbox is empty, and a new visit has begun.",
    "leave-sandbox": "You are back on the venue's own emulated tags, in a new visit.",
  };
  for (const [action, message] of Object.entries(endings)) {
    byId(action).addEventListener("click", async () => {
      left = 0;
      await running;
      const answer = await post(action);
      if (!answer) return;
      byId("wipe").focus();
      pictures.offer(answer.picture);
      screens.offer(answer.screen);
      snackbar(message);
    });
  }
  pictures.listen((picture) => show(venue, picture));
}

function show(venue, { visitors, curve, sandbox }) {
  const hit = curve.length ? percent(curve.at(-1)[1]) : "–";
  byId("visitors").textContent = figure(visitors);
  byId("hit-rate").textContent = hit;
  byId("curve").setAttribute("aria-label",
    curve.length ? `The hit rate is ${hit} after ${plural(visitors, "visitor")}.` : "No crowd has come yet.");
  redraw(byId("curve"), chart(curve, visitors));

  const ownSandbox = sandbox && venue.mode !== "demo";
  byId("leave-sandbox").hidden = !ownSandbox;
  byId("sandbox-note").classList.toggle("notice", ownSandbox);
  byId("sandbox-note").hidden = venue.mode === "demo";
  byId("sandbox-note").textContent = ownSandbox
    ? "Sandbox: the crowd and your taps now go to a copy. The venue's tags and backups are not touched."
    : "Crowds have invented habits, and walk on a sandbox copy. They never touch the venue's tags or backups.";
}

function chart(curve, visitors) {
  const { left, right, top, bottom } = CHART;
  const decades = Math.max(2, Math.log10(visitors / 10));
  const x = (count) => left + (Math.max(0, Math.log10(count / 10)) / decades) * (right - left);
  const y = (share) => bottom - share * (bottom - top);
  const line = curve.map(([count, hit]) => `${x(count).toFixed(1)} ${y(hit).toFixed(1)}`).join("L");
  const [lastCount, lastHit] = curve.at(-1) ?? [];
  const ticks = Array.from({ length: Math.floor(decades) + 1 }, (_, power) => 10 ** (power + 1));
  return [
    [0, 0.5, 1].map((share) => [
      svg("path", { class: "grid", d: `M${left} ${y(share)}H${right}` }),
      svg("text", { x: left - 5, y: y(share) + 3.5, "text-anchor": "end" }, percent(share)),
    ]),
    ticks.map((count) =>
      svg("text", { x: x(count), y: bottom + 14, "text-anchor": x(count) > right - 12 ? "end" : "middle" }, figure(count))),
    curve.length > 0 && [
      svg("path", { class: "area", d: `M${x(curve[0][0])} ${bottom}L${line}V${bottom}z` }),
      svg("path", { class: "line", d: `M${line}` }),
      svg("circle", { cx: x(lastCount), cy: y(lastHit), r: 3.5 }),
    ],
  ];
}
