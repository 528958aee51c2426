// What a visitor sees before the first tap.

import { html, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { heading, recommendationRows, tapButton, thumbnail } from "../parts.js";

export function welcomeView(app) {
  const starts = html("section", { class: "onward" });
  const element = html("div", { class: "view welcome" },
    html("div", { class: "greeting" },
      html("div", { class: "showcase" }, app.venue.showcase.map((card) => thumbnail(app, { name: "", ...card }))),
      html("p", { class: "eyebrow" }, app.say("welcome.greeting")),
      heading(app.venue.title),
      html("div", { class: "invitation" },
        html("span", { class: "emblem listening" }, icon("waves")),
        html("div", {},
          html("h2", {}, app.say("welcome.title")),
          html("p", {}, app.say(app.options.ownPhone ? "welcome.own_phone" : "welcome.text")))),
      tapButton(app, "emulator.try_a_tag", null)),
    starts);
  const update = ({ next }) =>
    redraw(starts, next, () => next.length > 0 && [
      html("h2", {}, app.say("welcome.starts")),
      html("ol", { class: "rows ranked" }, recommendationRows(app, next)),
    ]);
  return { element, update };
}
