// What a visitor sees before the first tap.

import { html, joined, redraw } from "../dom.js";
import { venueLogo, welcomeText } from "../face.js";
import { icon } from "../icons.js";
import { heading, recommendationRows, tapButton, thumbnail } from "../parts.js";
import { tourRows, toursOf } from "../tours.js";

export function welcomeView(app) {
  const { title, showcase, showcase_credits: credits } = app.venue;
  const starts = html("section", { class: "onward" });
  const element = html("div", { class: "view welcome" },
    html("div", { class: "greeting" },
      html("div", { class: "showcase" }, showcase.map((card) => thumbnail(app, { name: "", ...card }))),
      html("header", {},
        venueLogo(app),
        html("div", {}, title && html("p", { class: "eyebrow" }, app.say("welcome.greeting")), heading(title || app.say("welcome.greeting")))),
      html("div", { class: "invitation" },
        html("span", { class: "emblem listening" }, icon("waves")),
        html("div", {},
          html("h2", {}, app.say("welcome.title")),
          html("p", {}, app.say(app.options.ownPhone ? "welcome.own_phone" : "welcome.text")))),
      app.options.ownPhone && html("p", { class: "fine" }, app.say("welcome.iphone")),
      tapButton(app, "emulator.try_a_tag", null),
      welcomeText(app),
      // Last, since six long credits would push the invitation off a small screen.
      credits.length > 0 && html("p", { class: "credit" }, joined(credits))),
    starts);

  function update({ here }) {
    const [tours, next] = [toursOf(app), here === null ? app.next : []];
    redraw(starts, [next, app.tour], () => [
      tours.length > 0 && [html("h2", {}, app.say("tab.tours")), tourRows(app, tours)],
      next.length > 0 && [html("h2", {}, app.say("welcome.starts")), html("ol", { class: "rows ranked" }, recommendationRows(app, next))],
    ]);
  }
  return { element, update };
}
