// An item with its picture, story and sound. An item of this visit also says where to go next.

import { html, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { banner, button, byline, recommendationRows, stars, tapButton, whereabouts } from "../parts.js";
import { player, sound, stopSound } from "../player.js";

const STATUS_ICONS = { writing: "timer", counted: "check" };
const LONG_NAME = 48;
const LONG_STORY = 320;
// The tabs, the list's heading and the first name in it are this high together.
const TABS_TO_FIRST_NAME_PX = 150;

export function itemView(app, { number }) {
  const card = app.catalogue.card(number);
  const outcome = html("div", { class: "outcome" });
  const onward = html("section", { class: "onward" });
  const peek = html("div", { class: "peek", hidden: "hidden" });
  const name = { id: "here", "data-item": card.id, "data-number": number, tabindex: -1, lang: card.language };
  const element = html("article", { class: "view item" },
    html("div", { class: "exhibit" },
      picture(app, card),
      // The other lines are in <bdi>, so the name alone decides on which side the caption stands.
      html("header", { class: "caption", dir: "auto" },
        html("p", { class: "eyebrow" }, whereabouts(app, card)),
        html("h1", { ...name, class: card.name.length > LONG_NAME && "long" }, card.name),
        html("p", { class: "byline" }, byline(app, card))),
      card.away && banner("info", app.say(`item.${card.away}`)),
      outcome,
      story(app, card)),
    onward,
    peek);

  // While the list is below the fold, a strip names its first entry.
  const watcher = new IntersectionObserver((entries) => {
    const { isIntersecting, boundingClientRect } = entries[entries.length - 1];
    peek.hidden = isIntersecting || boundingClientRect.top < 0;
  }, { root: document, rootMargin: `0px 0px -${TABS_TO_FIRST_NAME_PX}px 0px` });
  watcher.observe(onward);

  function update(state) {
    const isHere = state.here === number;
    const isSeen = isHere || state.visit.some((stop) => stop.number === number);
    const { status, note, retry, next, prediction, settings } = state;
    redraw(outcome, [isHere, isSeen, status, note, retry, settings.ratings, state.stars[number]], () => [
      isHere && tapOutcome(app, state),
      isSeen && stars(app, card),
      !isHere && !card.away && !card.unknown && button("outlined", app.say("way.show"), () => app.go({ view: "way", number }), "now"),
    ]);
    redraw(onward, [isSeen, next, prediction === "unavailable", settings.same_room], () => isSeen && whereNext(app, state));
    redraw(peek, [isSeen, next[0]?.number], () => isSeen && next.length > 0 &&
      html("button", { onclick: () => onward.scrollIntoView({ block: "start" }) },
        html("span", { class: "eyebrow" }, app.say("next.short")),
        html("bdi", {}, app.catalogue.card(next[0].number).name),
        icon("down")));
  }
  return { element, update, leave: () => watcher.disconnect() };
}

function picture(app, card) {
  if (!card.picture) return null;
  const image = html("img", { src: app.source.url(card.picture), alt: "", draggable: "false", onerror: () => frame.remove() });
  const frame = html("div", { class: "picture" }, image);
  return frame;
}

function story(app, card) {
  if (!card.story) {
    stopSound();
    return null;
  }
  const element = html("div", { class: "story awaited" });
  const fill = ({ description, audio, transcript, link, languages = {} }) => {
    if (element.isConnected && sound.getAttribute("src") !== (audio && app.source.url(audio))) stopSound();
    element.append(...[
      audio && player(app, app.source.url(audio)),
      description && foldedText(app, description, languages.description),
      transcript && html("details", {}, html("summary", {}, app.say("audio.transcript")), paragraphs(transcript, languages.transcript)),
      link && app.options.leavesApp &&
        html("a", { class: "link", href: link, target: "_blank", rel: "noopener noreferrer" }, app.say("item.own_page"), icon("link")),
    ].filter(Boolean));
  };
  app.catalogue.story(card.number)
    .then(fill, () => element.append(html("p", { class: "fine" }, app.say("item.no_text"))))
    .finally(() => element.classList.remove("awaited"));
  return element;
}

const paragraphs = (text, lang) =>
  html("div", { class: "prose", lang }, text.split(/\s*\n\s*/).map((line) => html("p", { dir: "auto" }, line)));

function foldedText(app, text, language) {
  const prose = paragraphs(text, language);
  if (text.length <= LONG_STORY) return prose;
  prose.classList.add("folded");
  const more = button("plain", app.say("item.read_more"), () => {
    prose.classList.remove("folded");
    prose.tabIndex = -1;
    prose.focus({ preventScroll: true });
    more.remove();
  });
  return html("div", {}, prose, more);
}

function tapOutcome(app, { here, status, note, retry }) {
  if (!status) return null;
  const line = html("p", { id: "status", "data-status": status },
    icon(STATUS_ICONS[status] ?? "info"),
    html("span", {}, note && !retry ? app.say(note) : app.say(`status.${status}`)));
  return [line, retry && banner("timer",
    html("b", {}, app.say("retry.title")), html("p", {}, app.say("retry.text")), tapButton(app, "emulator.try_again", here))];
}

const whereNext = (app, { next, prediction, settings }) => [
  html("h2", { id: "next-title" }, app.say("next.title")),
  html("ol", { id: "next", class: "rows ranked", "aria-labelledby": "next-title" }, recommendationRows(app, next)),
  !next.length && html("p", { class: "finished" }, app.say(settings.same_room ? "next.room_finished" : "next.finished")),
  prediction === "unavailable" && html("p", { class: "fine" }, app.say("ratings.unavailable")),
];
