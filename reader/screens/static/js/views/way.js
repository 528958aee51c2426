// The way to an item: its room and floor, and the plan with both ends marked. Looking is not visiting.

import { html, redraw } from "../dom.js";
import { banner, button, byline, heading, tapButton, thumbnail, whereabouts } from "../parts.js";
import { drawnPlan } from "../plan.js";

const METRES_PER_DEGREE = 111_200;

export function wayView(app, { number }) {
  const there = app.catalogue.card(number);
  const words = html("div", {});
  const figure = html("figure", { class: "plan" });
  const element = html("div", { class: "view way" },
    html("header", { class: "destination", "data-destination": there.id },
      thumbnail(app, there),
      html("div", {},
        html("p", { class: "eyebrow" }, app.say("way.title")),
        heading(there.name),
        html("p", { class: "byline" }, byline(app, there)))),
    words,
    figure,
    html("div", { class: "actions" },
      tapButton(app, "emulator.walk_there", number),
      button("outlined", app.say("way.about"), () => app.go({ view: "item", number }))));

  function update(state) {
    const here = startFor(app, there);
    redraw(words, state.here, () => directions(app, there));
    app.catalogue.plan(there).then((plan) => {
      redraw(figure, state.here, () => drawnPlan(app, plan, here?.level === there.level ? here : null, there));
    }, () => {});
  }
  return { element, update };
}

const startFor = ({ state, catalogue }, there) => (state.here === null || state.here === there.number ? null : catalogue.card(state.here));

/** The way in words. Null if nothing is known of the item's place, in a venue that has no plans. */
export function directions(app, there) {
  const here = startFor(app, there);
  const changesFloor = here?.floor && there.floor && here.level !== there.level;
  const sameRoom = there.room && here?.room === there.room;
  const place = whereabouts(there);
  const isUnmarked = !there.spot && app.venue.floors[there.level]?.planned;
  const remarks = [
    ...(changesFloor ? [app.say("way.other_floor", { from: here.floor })] : [sameRoom && app.say("way.same_room"), distance(app, here, there)]),
    isUnmarked && app.say(place ? "way.unmarked" : "way.unknown"),
  ].filter(Boolean);
  if (!place && !there.spot && !remarks.length) return null;
  return html("div", { class: "directions" }, banner(changesFloor ? "stairs" : "now",
    place && html("b", {}, place),
    (remarks.length ? remarks : [app.say("way.touch")]).map((remark) => html("p", {}, remark))));
}

function distance(app, here, there) {
  if (!here?.position || !there.position) return null;
  const [[lat, lon], [toLat, toLon]] = [here.position, there.position];
  const east = (((toLon - lon + 540) % 360) - 180) * Math.cos((lat * Math.PI) / 180);
  const metres = Math.max(1, Math.round(Math.hypot(toLat - lat, east) * METRES_PER_DEGREE));
  const [length, unit] = metres < 1000 ? [metres, "meter"] : [metres / 1000, "kilometer"];
  const format = { style: "unit", unit, maximumSignificantDigits: metres < 100 ? 1 : 2 };
  return app.say("way.distance", { distance: length.toLocaleString(app.catalogue.language.words_in, format) });
}
