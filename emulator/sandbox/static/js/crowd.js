// Sends simulated visitors through, a few at a time so that the trails can be seen to form.

import { pause } from "/app/api.js";
import { all, byId, figure, plural, prefersStillness, redraw, speak, svg } from "./dom.js";

const LARGEST_BATCH = 40;
const BATCH_MS = 170;
const CHART = { left: 32, right: 232, top: 8, bottom: 86 };

const percent = (share) => `${Math.round(100 * share)}%`;

export function startCrowd({ api, overview, map, resetTags }) {
  const [senders, stop] = [all("[data-crowd]"), byId("stop-crowd")];
  let running = null;
  let left = 0;

  async function send(count) {
    left = count;
    while (left > 0) {
      const batch = Math.min(left, LARGEST_BATCH, Math.ceil((count - left + 1) / 9));
      left -= batch;
      const [answer] = await Promise.all([api.post("crowd", { count: batch }), pause(prefersStillness() ? 0 : BATCH_MS)]);
      if (!answer) return;
      overview.offer(answer.overview);
      map.showWalks(answer.walks);
    }
    speak(byId("curve").getAttribute("aria-label"));
  }

  /** The buttons that send stay where they are, so that a second click on one lands on nothing else. */
  function showRunning(isRunning) {
    for (const button of senders) button.setAttribute("aria-disabled", isRunning);
    if (document.activeElement === stop) senders[0].focus();
    stop.hidden = !isRunning;
  }

  for (const button of senders) {
    button.addEventListener("click", async () => {
      if (running) return;
      showRunning(true);
      await (running = send(Number(button.dataset.crowd)));
      running = null;
      showRunning(false);
    });
  }
  stop.addEventListener("click", () => (left = 0));
  for (const action of ["wipe", "leave-sandbox"]) {
    byId(action).addEventListener("click", async () => {
      left = 0;
      await running;
      await resetTags(action);
      byId("wipe").focus();
    });
  }
  overview.listen((latest, previous) => {
    // Somebody has reset the tags, and the rest of this crowd would spoil that.
    if (previous && latest.changed_at !== previous.changed_at && latest.change !== "entered") left = 0;
    show(latest);
  });
}

function show({ visitors, curve }) {
  const hit = curve.length ? percent(curve.at(-1)[1]) : "–";
  byId("visitors").textContent = figure(visitors);
  byId("hit-rate").textContent = hit;
  byId("curve").setAttribute("aria-label",
    curve.length ? `The hit rate is ${hit} after ${plural(visitors, "visitor")}.` : "No crowd has come yet.");
  redraw(byId("curve"), chart(curve, visitors));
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
