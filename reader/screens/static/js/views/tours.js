// The venue's tours, and the stops of the one that the visitor is on.

import { html, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { button, heading, itemRow } from "../parts.js";
import { tourProgress, tourRows, toursOf } from "../tours.js";

/** @import { Screens } from "../screens.js" */
/** @import { Tour } from "../tours.js" */

/** @param {Screens} app */
export function toursView(app) {
  const element = html("div", { class: "view tours" });

  /**
   * @param {Tour} tour
   * @param {number} number
   */
  function stop({ unseen }, number) {
    const [card, isSeen] = [app.catalogue.card(number), !unseen.includes(number)];
    const remark = isSeen ? [icon("check"), app.say("tour.seen")] : number === unseen[0] && app.say("reason.tour");
    return html("li", { "data-item": card.id, class: isSeen && "seen" },
      itemRow(app, card, isSeen ? "item" : "way", html("span", { class: "row-reason" }, remark)));
  }

  function update() {
    const { tour } = app;
    const others = toursOf(app).filter(({ id }) => id !== tour?.id);
    const hadFocus = element.contains(document.activeElement);
    redraw(element, [tour, tour?.stops.map((number) => app.catalogue.card(number).id)], () => tour ? [
      html("header", { class: "tour-head" }, html("p", { class: "eyebrow" }, app.say("tour.yours")), heading(tour.name), tourProgress(app, tour)),
      button("outlined", app.say("tour.leave"), () => app.chooseTour(""), "close"),
      html("ol", { id: "tour-stops", class: "rows ranked" }, tour.stops.map((number) => stop(tour, number))),
      others.length > 0 && [html("h2", {}, app.say("tour.others")), tourRows(app, others)],
    ] : [heading(app.say("tab.tours")), html("p", { class: "fine" }, app.say("tour.invitation")), tourRows(app, others)]);
    // The button that picked or left a tour is gone.
    if (hadFocus && !element.contains(document.activeElement)) element.querySelector("h1").focus();
  }
  return { element, update };
}
