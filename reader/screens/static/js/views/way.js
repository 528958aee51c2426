// The way to an item: its room and floor, and the plan with both ends marked. Looking is not visiting.

import { html, redraw } from "../dom.js";
import { banner, button, byline, heading, tapButton, thumbnail, whereabouts } from "../parts.js";
import { drawnPlan } from "../plan.js";

const METRES_PER_DEGREE = 111_200;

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
  const remarks = changesFloor ? [app.say("way.other_floor", { from })] : [sameRoom && app.say("way.same_room"), distance(app, here, there)];
  return banner(changesFloor ? "stairs" : "now",
    place.length > 0 && html("b", {}, place),
    (remarks.some(Boolean) ? remarks : [app.say("way.touch")]).map((remark) => remark && html("p", {}, remark)));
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
