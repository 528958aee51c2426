// The stops so far, and the ways to end the visit.

import { openForgetting, startNewVisit } from "../dialogs.js";
import { html, redraw } from "../dom.js";
import { button, heading, itemRow, message, stars } from "../parts.js";

export function visitView(app) {
  const stops = html("div", {});
  const offline = html("p", { class: "fine" });
  const { idleSeconds, ownPhone } = app.options;
  const element = html("div", { class: "view visit" },
    heading(app.say("tab.visit")),
    stops,
    html("div", { class: "actions" },
      app.actions.newVisit && button("outlined", app.say("visit.new"), () => startNewVisit(app), "restart"),
      app.actions.forget && button("outlined", app.say("forget.button"), () => openForgetting(app), "close")),
    html("p", { class: "fine" },
      app.say(ownPhone ? "visit.privacy_own_phone" : "visit.privacy"), " ",
      idleSeconds && app.say("visit.idle", { duration: duration(idleSeconds, app.catalogue.language.words_in) })),
    offline);

  const stop = ({ number, status }) => {
    const card = app.catalogue.card(number);
    const doubt = status && status !== "counted" && html("span", { class: "row-reason" }, app.say(`status.${status}`));
    return html("li", { "data-item": card.id, "data-status": status }, itemRow(app, card, "item", doubt), stars(app, card));
  };
  const update = (state) => {
    offline.textContent = state.saved ? app.say(state.saved === "text" ? "visit.saved_text" : "visit.saved") : "";
    const ids = state.visit.map(({ number }) => app.catalogue.card(number).id);
    redraw(stops, [state.visit, ids, state.stars, state.settings.ratings], () =>
      state.visit.length ? html("ol", { id: "stops", class: "rows ranked" }, state.visit.map(stop))
        : message("visit", html("h2", {}, app.say("visit.empty.title")), app.say("visit.empty.text")));
  };
  return { element, update };
}

function duration(seconds, language) {
  const [unit, length] = [["hour", 3600], ["minute", 60]].find(([, length]) => seconds % length === 0) ?? ["second", 1];
  return (seconds / length).toLocaleString(language, { style: "unit", unit, unitDisplay: "long" });
}
