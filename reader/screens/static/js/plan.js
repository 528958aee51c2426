// A floor's plan, with the visitor's last stop and their goal. Places are shares of its width and height.

import { html, svg } from "./dom.js";
import { icon } from "./icons.js";

const CLOSE_UP_SHAPE = 1.15;
const CLOSE_UP_MARGIN = 2.2;
const SMALLEST_CLOSE_UP = 0.01;

const percent = (share) => `${share * 100}%`;
const placedAt = ([x, y]) => ({ left: percent(x), top: percent(y) });

/** A slight bow, so that it is not taken for a path through the walls. */
const curve = ([x, y], [toX, toY]) => `M${x} ${y}Q${(x + toX) / 2 + (toY - y) / 8} ${(y + toY) / 2 - (toX - x) / 8} ${toX} ${toY}`;

/** Open ground, such as a city, is shown only around the two ends. On the whole of it they would be one dot. */
function closeUp(plan, from, to) {
  const height = Math.max(
    SMALLEST_CLOSE_UP,
    CLOSE_UP_MARGIN * Math.abs(to[1] - from[1]),
    (CLOSE_UP_MARGIN * Math.abs(to[0] - from[0]) * plan.shape) / CLOSE_UP_SHAPE,
  );
  const size = [(height * CLOSE_UP_SHAPE) / plan.shape, height];
  const move = (spot) => spot.map((share, axis) => 0.5 + (share - (from[axis] + to[axis]) / 2) / size[axis]);
  const dots = plan.dots.map(move).filter((spot) => spot.every((share) => share > 0 && share < 1));
  return [{ ...plan, shape: CLOSE_UP_SHAPE, dots }, move(from), move(to)];
}

export function drawnPlan(app, wholePlan, here, there) {
  const start = String(here?.spot) === String(there.spot) ? null : here?.spot;
  const isOpenGround = !wholePlan.picture && !wholePlan.rooms.length;
  const [plan, from, to] = isOpenGround && start && there.spot ? closeUp(wholePlan, start, there.spot) : [wholePlan, start, there.spot];
  const room = ([names, left, top, right, bottom]) => {
    const label = app.catalogue.named("room", names[app.catalogue.language.content]);
    const style = { ...placedAt([left, top]), width: percent(right - left), height: percent(bottom - top) };
    return html("div", { class: label === there.room ? "plan-room wanted" : "plan-room", style }, html("bdi", {}, label));
  };
  const takeShape = ({ target }) => ground.style.setProperty("--shape", target.naturalWidth / target.naturalHeight);
  const ground = html("div", { class: "plan-ground", style: { "--shape": plan.shape ?? 1 } },
    plan.picture && html("img", { src: app.source.url(plan.picture), alt: "", draggable: "false", onload: takeShape }),
    plan.rooms.map(room),
    svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
      svg("path", { class: "plan-dots", d: plan.dots.map(([x, y]) => `M${x} ${y}h.0001`).join("") }),
      from && to && svg("path", { class: "plan-line", d: curve(from, to) })),
    from && html("span", { class: "plan-you", style: placedAt(from) }),
    to && html("span", { class: "plan-goal", style: placedAt(to) }, icon("now")));
  const label = app.say("way.plan", { name: there.name });
  const pane = html("div", { class: isOpenGround ? "plan-window open" : "plan-window", dir: "ltr", role: "img", "aria-label": label, tabindex: 0 }, ground);
  return [pane, html("figcaption", {},
    html("div", {},
      from && html("p", { class: "legend" }, html("span", { class: "plan-you" }), html("span", {}, app.say("way.you", { name: here.name }))),
      !plan.picture && html("p", {}, app.say(plan.sketch ? "way.sketch" : "way.north"))),
    zoomButton(app, pane, to ?? [0.5, 0.5]))];
}

function zoomButton(app, pane, [x, y]) {
  function toggle({ currentTarget }) {
    pane.style.height = pane.style.height ? "" : `${pane.offsetHeight}px`;
    currentTarget.setAttribute("aria-pressed", pane.classList.toggle("zoomed"));
    pane.scrollTo(x * pane.scrollWidth - pane.clientWidth / 2, y * pane.scrollHeight - pane.clientHeight / 2);
  }
  return html("button", { class: "round", "aria-label": app.say("way.zoom"), "aria-pressed": "false", onclick: toggle }, icon("zoom"));
}
