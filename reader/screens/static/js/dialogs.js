// Sheets that rise over the screens: an alert about a tag, the languages, and "Forget you?".

import { html } from "./dom.js";
import { icon } from "./icons.js";
import { button } from "./parts.js";

export function closeDialogs(selector = "dialog") {
  for (const dialog of document.querySelectorAll(selector)) dialog.remove();
}

/** `children` gets the function that closes it. `onclose` runs when the visitor does that, and not when `closeDialogs` does. */
export function showDialog(attributes, children, onclose = () => {}) {
  closeDialogs(`#${attributes.id}`);
  const dialog = html("dialog", attributes, children(() => dialog.close()));
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("close", () => {
    dialog.remove();
    onclose();
  });
  document.body.append(dialog);
  dialog.showModal();
}

function openDialog(id, title, children, onclose) {
  const sheet = (close) => html("div", { class: "sheet" }, html("h2", { id: `${id}-title` }, title), children(close));
  showDialog({ id, "aria-labelledby": `${id}-title` }, sheet, onclose);
}

export function openAlert(app, key) {
  closeDialogs();
  openDialog("alert", app.say(`alert.${key}.title`), (close) => [
    html("p", {}, app.say(`alert.${key}.text`)),
    html("div", { class: "actions" }, button("filled", app.say("dialog.ok"), close)),
  ], app.actions.dismiss);
}

export function openLanguages(app) {
  const choice = (language, close) => {
    const chosen = language === app.catalogue.language;
    const choose = () => {
      close();
      app.chooseLanguage(language);
    };
    // A language that only the catalogue has comes with no file to name it.
    const name = language.name || new Intl.DisplayNames([language.code], { type: "language" }).of(language.code);
    return html("li", {},
      html("button", { class: "choice", lang: language.code, "aria-current": chosen && "true", autofocus: chosen, onclick: choose },
        html("bdi", {}, name), chosen && icon("check")));
  };
  openDialog("languages", app.say("language.title"), (close) => [
    html("ul", {}, app.venue.languages.map((language) => choice(language, close))),
    html("p", { class: "fine" }, app.say("language.credit")),
    html("div", { class: "actions" }, button("outlined", app.say("dialog.cancel"), close)),
  ]);
}

/** The visitor is asked first if there is anything to lose. On a shared device, ratings can't be erased afterwards. */
export function startNewVisit(app) {
  const start = () => app.end("newVisit", "notice.new_visit");
  if (!app.state.visit.length && !app.tour) return start();
  const sentences = ["visit.new_text", app.options.idleSeconds && hasRated(app) && "ratings.erasing"].filter(Boolean);
  openQuestion(app, "visit.new_title", sentences, "visit.new", start);
}

export function openForgetting(app) {
  const sentences = ["forget.text", hasRated(app) && "forget.ratings", "forget.totals"].filter(Boolean);
  openQuestion(app, "forget.title", sentences, "forget.confirm", () => app.end("forget", "notice.forgotten"));
}

const hasRated = (app) => Object.keys(app.state.stars).length > 0;

function openQuestion(app, title, sentences, agreement, onagree) {
  openDialog("confirm", app.say(title), (close) => [
    html("p", {}, sentences.map((key) => app.say(key)).join(" ")),
    html("div", { class: "actions" },
      button("outlined", app.say("dialog.cancel"), close),
      button("filled", app.say(agreement), () => {
        close();
        onagree();
      })),
  ]);
}
