// Pieces that several views show. `app` is the object that screens.js hands to every view.

import { html, joined } from "./dom.js";
import { icon } from "./icons.js";

const TINTS = 6;
// The first character that is no punctuation. Unicode's classes of letters would take a slow phone too long to compile.
const INITIAL = /[^\0-/:-@[-`{-\xbf\u2000-\u206f\u3000-\u303f]/u;
const SECOND_TOUCH_MS = 500;

export const byline = (app, card) => joined([card.maker, card.date, card.twin && app.say("item.id", { id: card.id })], ", ");

export const whereabouts = (card) => joined([card.room, card.floor]);

export const heading = (text) => html("h1", { tabindex: -1, dir: "auto" }, text);

export const button = (kind, label, onclick, iconName) =>
  html("button", { class: `button ${kind}`, "data-key": label, onclick }, iconName && icon(iconName), label);

export const banner = (iconName, ...children) => html("div", { class: "banner" }, icon(iconName), html("div", {}, children));

export const message = (iconName, title, text, ...actions) =>
  html("div", { class: "message" }, html("span", { class: "emblem" }, icon(iconName)), title, html("p", {}, text), actions);

/** `titled` makes its heading. */
export function troubleMessage(app, trouble, titled) {
  const remedies = {
    nfc: () => app.actions.choose({ nfc: true }),
    network: () => location.reload(),
  };
  const remedy = remedies[trouble] && button("filled", app.say(`trouble.${trouble}.button`), remedies[trouble]);
  return html("div", { id: "trouble", "data-trouble": trouble },
    message("warning", titled(app.say(`trouble.${trouble}.title`)), app.say(`trouble.${trouble}.text`), remedy));
}

/** Nothing leads out of a lent device. */
export const webLink = (app, href) =>
  href && app.options.leavesApp &&
    html("a", { class: "link", href, target: "_blank", rel: "noopener noreferrer" }, app.say("item.own_page"), icon("link"));

/** The emulator's way to touch a tag. It starts disabled, so that the second half of a double tap can't press it. */
export function tapButton(app, label, number) {
  if (!app.actions.tap) return null;
  const element = button("filled", app.say(label), () => app.actions.tap(number), "waves");
  element.disabled = true;
  setTimeout(() => (element.disabled = false), SECOND_TOUCH_MS);
  return element;
}

/** The item's first letter, on its room's colour, until the picture is there to cover it. */
export function thumbnail(app, card) {
  if (!app.venue.showcase.length) return null;
  const tint = [...(card.room ?? "")].reduce((sum, letter) => sum + letter.codePointAt(0), 0) % TINTS;
  const initial = INITIAL.exec(card.name)?.[0];
  const tile = html("span", { class: `thumbnail tint-${tint}`, "data-initial": initial, "aria-hidden": "true" });
  const cover = (src) => tile.append(html("img", { src, alt: "", draggable: "false", onerror: ({ target }) => target.remove() }));
  if (card.picture) app.source.thumbnail(card).then(cover, () => {});
  return tile;
}

/** An item in a list. Touching it opens `view` for that item. */
export function itemRow(app, card, view, ...lines) {
  const open = () => app.go({ view, number: card.number });
  return html("button", { class: "row", "data-key": `row ${card.number}`, onclick: open },
    thumbnail(app, card),
    html("span", { class: "row-text" },
      html("span", { class: "row-name" }, html("bdi", { lang: card.language }, card.name)),
      // A recommendation has its reason in this place, unless the name alone would not tell which item is meant.
      (view !== "way" || card.namesake) && html("span", { class: "row-byline" }, byline(app, card)),
      lines,
      html("span", { class: "row-place" }, whereabouts(card))),
    icon("onward"));
}

/** `entries` have a `number` and a `why`. */
export const recommendationRows = (app, entries) =>
  entries.map(({ number, why, keyword = 0, predicted }) => {
    const card = app.catalogue.card(number);
    return html("li", { "data-item": card.id },
      itemRow(app, card, "way",
        html("span", { class: "row-reason" }, app.say(`reason.${why}`, { room: card.room, maker: card.maker, keyword: card.keywords?.[keyword] })),
        predicted && html("span", { class: "row-rating" }, icon("star"),
          app.say("ratings.predicted", { stars: Math.round(predicted * 10) / 10 }))));
  });

export function stars(app, card) {
  if (!app.state.settings.ratings || !app.actions.rate || card.unknown) return null;
  const given = app.state.stars[card.number] ?? 0;
  const star = (count) =>
    html("button", {
      class: count <= given ? "round lit" : "round",
      "aria-label": app.say(count === 1 ? "ratings.one_star" : "ratings.stars", { count }),
      "aria-pressed": String(count === given),
      "data-key": `star ${count} ${card.number}`,
      onclick: () => app.actions.rate(card.number, count),
    }, icon("star"));
  const label = app.say("ratings.rate", { name: card.name });
  return html("div", { class: "stars", role: "group", "aria-label": label }, [1, 2, 3, 4, 5].map(star));
}
