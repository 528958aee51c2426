// The way to an item: its room and floor, and the plan with both ends marked. Looking is not visiting.

import { html, redraw, svg } from "../dom.js";
import { icon } from "../icons.js";
import { banner, button, byline, heading, tapButton, thumbnail, whereabouts } from "../parts.js";

const METRES_PER_DEGREE = 111_200;
const percent = (share) => `${share * 100}%`;

export function wayView(app, { number }) {
  const there = app.catalogue.card(number);
  const directions = html("div", { class: "directions" });
  const figure = html("figure", { class: "plan" });
  const element = html("div", { class: "view way" },
    html("header", { class: "destination", "data-destination": there.id },
      thumbnail(app, there),
      html("div", {},
        html("p", { class: "eyebrow" }, app.say("way.title")),
        heading(there.name),
        html("p", { class: "byline" }, byline(app, there)))),
    directions,
    figure,
    html("div", { class: "actions" },
      tapButton(app, "emulator.walk_there", number),
      button("outlined", app.say("way.about"), () => app.go({ view: "item", number }))));

  function update(state) {
    const here = state.here === null || state.here === number ? null : app.catalogue.card(state.here);
    redraw(directions, state.here, () => inWords(app, here, there));
    app.catalogue.plans().then((plans) => {
      const plan = plans.find(({ floor }) => floor === (there.floor ?? ""));
      redraw(figure, state.here, () => plan && drawnPlan(app, plan, here?.floor === there.floor ? here : null, there));
    }, () => {});
  }
  return { element, update };
}

function inWords(app, here, there) {
  const [from, to] = [here?.floor, there.floor].map((floor) => app.catalogue.named("floor", floor));
  const changesFloor = from && to && from !== to;
  const sameRoom = there.room && here?.room === there.room;
  const place = whereabouts(app, there);
  const remark = changesFloor ? app.say("way.other_floor", { from, to })
    : [sameRoom && app.say("way.same_room"), distance(app, here, there)].filter(Boolean).join(" ");
  return banner(changesFloor ? "stairs" : "now",
    place.length > 0 && html("b", {}, place),
    html("p", {}, remark || app.say("way.touch")));
}

function distance(app, here, there) {
  if (!here?.position || !there.position) return null;
  const [[lat, lon], [toLat, toLon]] = [here.position, there.position];
  const east = (((toLon - lon + 540) % 360) - 180) * Math.cos((lat * Math.PI) / 180);
  const metres = Math.max(1, Math.round(Math.hypot(toLat - lat, east) * METRES_PER_DEGREE));
  const [length, unit] = metres < 1000 ? [metres, "meter"] : [metres / 1000, "kilometer"];
  const format = { style: "unit", unit, maximumSignificantDigits: metres < 100 ? 1 : 2 };
  return app.say("way.distance", { distance: length.toLocaleString(app.catalogue.language.code, format) });
}

function drawnPlan(app, plan, here, there) {
  const at = ([x, y]) => ({ left: percent(x), top: percent(y) });
  const room = ([name, left, top, right, bottom]) => {
    const label = app.catalogue.named("room", name);
    const style = { ...at([left, top]), width: percent(right - left), height: percent(bottom - top) };
    return html("div", { class: label === there.room ? "plan-room wanted" : "plan-room", style }, html("bdi", {}, label));
  };
  const goal = there.spot && html("span", { class: "plan-goal", style: at(there.spot) }, icon("now"));
  const takeShape = ({ target }) => ground.style.setProperty("--shape", target.naturalWidth / target.naturalHeight);
  const ground = html("div", { class: "plan-ground", style: { "--shape": plan.shape ?? 1 } },
    plan.picture && html("img", { src: app.source.url(plan.picture), alt: "", draggable: "false", onload: takeShape }),
    plan.rooms.map(room),
    svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
      svg("path", { class: "plan-dots", d: plan.dots.map(([x, y]) => `M${x} ${y}h.0001`).join("") }),
      here?.spot && there.spot && svg("path", { class: "plan-line", d: curve(here.spot, there.spot) })),
    here?.spot && html("span", { class: "plan-you", style: at(here.spot) }),
    goal);
  const label = app.say("way.plan", { name: there.name });
  const pane = html("div", { class: "plan-window", dir: "ltr", role: "img", "aria-label": label, tabindex: 0 }, ground);
  const zoom = html("button", { class: "round", "aria-label": app.say("way.zoom"), "aria-pressed": "false" }, icon("zoom"));
  zoom.addEventListener("click", () => {
    pane.style.height = pane.style.height ? "" : `${pane.offsetHeight}px`;
    zoom.setAttribute("aria-pressed", pane.classList.toggle("zoomed"));
    const [x, y] = there.spot ?? [0.5, 0.5];
    pane.scrollTo(x * ground.offsetWidth - pane.clientWidth / 2, y * ground.offsetHeight - pane.clientHeight / 2);
  });
  return [pane, html("figcaption", {},
    html("div", {},
      here?.spot && html("p", { class: "legend" }, html("span", { class: "plan-you" }), app.say("way.you")),
      plan.sketch && html("p", {}, app.say("way.sketch"))),
    zoom)];
}

/** A slight bow, so that it is not taken for a path through the walls. */
const curve = ([x, y], [toX, toY]) => `M${x} ${y}Q${(x + toX) / 2 + (toY - y) / 8} ${(y + toY) / 2 - (toX - x) / 8} ${toX} ${toY}`;
