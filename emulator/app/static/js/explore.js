// The phone's main screen: waiting for a tag, or an item with its recommendations.

import { act } from "./api.js";
import { classes, html, plural } from "./dom.js";
import { icon } from "./icons.js";

const ALERT_ICONS = { lost: "timer", foreign: "question", blank: "tag", damaged: "warning" };
const HOLD_LONGER = "Hold a little longer";

export function explore(screen, hand) {
  if (screen.trouble) return emptyState("plug", "The reader is not connected", "Plug it in again. Your visit is safe.");
  if (!screen.settings.nfc) {
    const turnOn = html("button", { class: "filled", onclick: () => act("settings", { nfc: true }) }, "Turn on NFC");
    return emptyState("waves-off", "NFC is off", "Turn it on to read the tags.", turnOn);
  }
  if (!screen.here) {
    const tryOne = hand && html("button", { class: "tonal", "data-key": "try", onclick: hand.tapAny }, "Try a tag");
    return emptyState("waves", "Hold near a tag", "Touch the tag beside any item to see where to go next.", tryOne);
  }
  return [hero(screen), mustRetry(screen) && retryBanner(screen, hand), recommendations(screen, hand)];
}

/** The screen, for a screen reader. */
export function inWords(screen) {
  if (screen.trouble) return "The reader is not connected.";
  if (!screen.settings.nfc) return "NFC is off.";
  if (!screen.here) return "Hold near a tag.";
  const names = screen.recommendations.map((item) => item.name).join(", ");
  const next = names ? `Next: ${names}.` : "Nothing is left to recommend.";
  return `At ${screen.here.name}. ${mustRetry(screen) ? `${HOLD_LONGER}. ` : ""}${next}`;
}

export function emptyState(iconName, title, text, action) {
  return html("div", { class: "empty" },
    html("div", { class: classes({ emblem: true, listening: iconName === "waves" }) }, icon(iconName)),
    html("h3", {}, title),
    html("p", {}, text),
    action);
}

export function alertSheet({ kind, title, text }) {
  return html("div", { class: `sheet ${kind}` },
    html("div", { class: "emblem" }, icon(ALERT_ICONS[kind])),
    html("h3", {}, title),
    html("p", {}, text),
    html("button", { class: "filled", onclick: () => act("dismiss") }, "OK"));
}

export function stars(item, given) {
  const rating = Object.hasOwn(given, item.id) ? given[item.id] : 0;
  const star = (count) =>
    html("button", {
      class: classes({ round: true, lit: count <= rating }),
      "aria-label": plural(count, "star"),
      "aria-pressed": String(count === rating),
      "data-key": `star ${count} ${item.id}`,
      onclick: () => act("rate", { item: item.id, stars: count }),
    }, icon("star"));
  return html("div", { class: "stars", role: "group", "aria-label": `Rate ${item.name}` }, [1, 2, 3, 4, 5].map(star));
}

const mustRetry = ({ tap, visit, here }) => Boolean(tap?.pulled_away) && !visit.find((stop) => stop.id === here.id).counted;

function hero(screen) {
  const { here } = screen;
  const link = { href: here.link, target: "_blank", rel: "noopener noreferrer", "data-key": "link" };
  return html("div", { class: "hero" },
    html("p", { class: "where" }, icon("pin"), here.room || "You are at"),
    html("h3", { id: "here" }, here.name),
    html("div", { class: "hero-foot" },
      !mustRetry(screen) && outcome(screen.tap),
      here.link && html("a", link, "About this", icon("link"))),
    screen.settings.ratings && stars(here, screen.stars));
}

function outcome(tap) {
  const [iconName, text] = !tap ? ["timer", "Keep holding…"] : tap.counted ? ["check", "Visit counted"] : ["info", tap.note];
  return html("p", { id: "outcome" }, icon(iconName), text);
}

function retryBanner(screen, hand) {
  const again = { class: "text", "data-key": "again", onclick: () => hand.tap(screen.here.id) };
  return html("div", { class: "banner" },
    icon("timer"),
    html("p", {}, html("b", {}, HOLD_LONGER), "Touch the tag again, and your visit will count."),
    hand && html("button", again, "Try again"));
}

function recommendations(screen, hand) {
  if (!screen.recommendations.length) {
    const text = screen.settings.same_room ? "You have seen everything in this room." : "There is nothing left to recommend.";
    return html("p", { class: "fine finished" }, text);
  }
  const row = (item, place) =>
    html("li", {},
      html(hand ? "button" : "div",
        { class: "next", "data-item": item.id, "data-key": `next ${place}`, onclick: hand && (() => hand.tap(item.id)) },
        html("span", { class: "rank", "aria-hidden": "true" }, place + 1),
        html("span", { class: "about" },
          html("b", {}, item.name),
          html("span", { class: "reason" }, item.reason),
          html("span", { class: "facts" },
            item.room !== "" && html("span", { class: "room" }, icon("pin"), item.room),
            item.predicted !== null &&
              html("span", { class: "predicted" }, icon("star"), `${item.predicted.toFixed(1)} predicted`)))));
  return [
    html("h3", { id: "next-title" }, "Where to go next"),
    html("ol", { id: "recommendations", "aria-labelledby": "next-title" }, screen.recommendations.map(row)),
    screen.prediction === "unavailable" && html("p", { class: "fine" }, "Predicted ratings are not available right now."),
  ];
}
