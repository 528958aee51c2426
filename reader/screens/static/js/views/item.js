// An item with its picture, story and sound, and where to go from it.

import { afterNextFrame, html, joined, redraw } from "../dom.js";
import { welcomeText } from "../face.js";
import { icon } from "../icons.js";
import { banner, button, byline, recommendationRows, stars, tapButton, troubleMessage, webLink, whereabouts } from "../parts.js";
import { creditLine, itemPicture } from "../picture.js";
import { player, soundWatchers } from "../player.js";
import { prose } from "../prose.js";
import { tourRow } from "../tours.js";
import { directions } from "./way.js";

const STATUS_ICONS = { writing: "timer", counted: "check" };
const LONG_NAME = 48;
const LONG_STORY = 320;
// The tabs, the list's heading and the first name in it are this high together.
const TABS_TO_FIRST_NAME_PX = 150;

export function itemView(app, { number }) {
  const card = app.catalogue.card(number);
  const picture = card.picture && itemPicture(app, card);
  const [outcome, doing, story, peek] = ["outcome", "doing", "story", "peek"].map((name) => html("div", { class: name }));
  const onward = html("section", { class: "onward" });
  const name = { id: "here", "data-item": card.id, "data-number": number, tabindex: -1, lang: card.language };
  const element = html("article", { class: "view item" },
    html("div", { class: "exhibit" },
      // It comes first, so that neither a picture nor a long name can push a failed tap out of sight.
      outcome,
      picture?.element,
      // The other lines are in <bdi>, so the name alone decides on which side the caption stands.
      html("header", { class: "caption", dir: "auto" },
        html("p", { class: "eyebrow" }, whereabouts(card)),
        html("h1", { ...name, class: card.name.length > LONG_NAME && "long" }, card.name),
        html("p", { class: "byline" }, byline(app, card))),
      card.away && banner("info", app.say(`item.${card.away}`)),
      doing,
      story),
    onward,
    peek);

  // While the list is below the fold, a strip names its first entry.
  peek.hidden = true;
  const watcher = new IntersectionObserver((entries) => {
    const { isIntersecting, boundingClientRect } = entries[entries.length - 1];
    peek.hidden = isIntersecting || boundingClientRect.top < 0;
  }, { root: document, rootMargin: `0px 0px -${TABS_TO_FIRST_NAME_PX}px 0px` });
  watcher.observe(onward);

  story.classList.toggle("awaited", Boolean(card.story));
  const listShown = afterNextFrame();

  /** What could not be fetched is asked for again at each update. */
  async function drawStory() {
    await listShown;
    const found = card.story ? await app.catalogue.story(number).catch(() => null) : {};
    redraw(story, found && [found.stops?.[app.tour?.id]], () =>
      found ? storyParts(app, card, found) : html("p", { class: "fine" }, app.say("item.no_text")));
    story.classList.remove("awaited");
    soundWatchers.bar();
    if (found) picture?.fill(found);
    else picture?.hide();
  }

  let askedFor = null;
  /** The list of an item that is only looked at. It is asked for again when the visit has moved on. */
  async function drawOwnList({ visit, settings }) {
    const facts = JSON.stringify([visit, settings]);
    if (facts === askedFor) return;
    askedFor = facts;
    const entries = await app.listFor(number);
    if (facts !== askedFor) return;
    if (!entries.length) askedFor = null;
    redraw(onward, entries, () => entries.length > 0 && titledList(app, app.say(card.away ? "next.title" : "next.from_there"), entries));
  }

  function update(state) {
    const isHere = state.here === number;
    const isSeen = isHere || state.visit.some((stop) => stop.number === number);
    const { status, note, retry, prediction, settings, trouble } = state;
    const next = isHere ? app.next : [];
    redraw(outcome, [isHere, status, note, retry], () => isHere && tapOutcome(app, state));
    redraw(doing, [state.here, isSeen, settings.ratings, state.stars[number]], () => [
      isSeen && stars(app, card),
      !isHere && !card.away && !card.unknown && wayThere(app, card),
    ]);
    drawStory();
    onward.classList.toggle("from-here", isHere);
    if (isHere) {
      askedFor = null;
      const facts = [next, prediction === "unavailable", settings.same_room, trouble, app.tour, state.visit.length];
      redraw(onward, facts, () => whereNext(app, next, state));
    } else {
      drawOwnList(state);
    }
    redraw(peek, next[0]?.number, () => next.length > 0 &&
      html("button", { onclick: () => onward.scrollIntoView({ block: "start" }) },
        html("span", { class: "eyebrow" }, app.say("next.short")),
        html("bdi", {}, app.catalogue.card(next[0].number).name),
        icon("down")));
  }
  return { element, update, leave: () => watcher.disconnect() };
}

/** Without a plan to show, the little that is known of the way is said here, and not on a page of its own. */
const wayThere = (app, card) =>
  app.catalogue.hasPlan(card) ? button("outlined", app.say("way.show"), () => app.go({ view: "way", number: card.number }), "now")
    : [directions(app, card), tapButton(app, "emulator.walk_there", card.number)];

/** On a tour, the stop's own text and recording take the place of the item's. */
function storyParts(app, card, story) {
  const stop = story.stops?.[app.tour?.id] ?? {};
  const { audio, transcript, languages: spoken } = stop.audio ? stop : story;
  const { description, languages: written } = stop.description ? stop : story;
  const disclosure = (key, content) => html("details", {}, html("summary", {}, app.say(key)), content);
  return [
    (stop.audio || stop.description) && html("p", { class: "eyebrow" }, joined([app.tour.name])),
    audio && player(app, app.source.url(audio), card.number),
    description && foldedText(app, description, written.description),
    transcript && disclosure("audio.transcript", prose(transcript, spoken.transcript)),
    stop.description && story.description && disclosure("way.about", prose(story.description, story.languages.description)),
    story.details && html("dl", { class: "facts", lang: story.languages.details }, story.details.map(([label, value]) =>
      [html("dt", {}, html("bdi", {}, label)), html("dd", {}, html("bdi", {}, value))])),
    story.credit && !card.picture && html("p", { class: "credit" }, creditLine(story)),
    webLink(app, story.link),
  ];
}

function foldedText(app, text, language) {
  const element = prose(text, language);
  if (text.length <= LONG_STORY) return element;
  element.classList.add("folded");
  const more = button("plain", app.say("item.read_more"), () => {
    element.classList.remove("folded");
    element.tabIndex = -1;
    element.focus({ preventScroll: true });
    more.remove();
  });
  return html("div", {}, element, more);
}

function tapOutcome(app, { here, status, note, retry }) {
  if (!status) return null;
  const line = html("p", { id: "status", "data-status": status },
    icon(STATUS_ICONS[status] ?? "info"),
    html("span", {}, note && !retry ? app.say(note) : app.say(`status.${status}`)));
  return [line, retry && banner("timer",
    html("b", {}, app.say("retry.title")), html("p", {}, app.say("retry.text")), tapButton(app, "emulator.try_again", here))];
}

const titledList = (app, title, entries, between) => [
  html("h2", { id: "next-title" }, title),
  between,
  html("ol", { id: "next", class: "rows ranked", "aria-labelledby": "next-title" }, recommendationRows(app, entries)),
];

const whereNext = (app, next, { prediction, settings, trouble, visit }) => [
  titledList(app, app.say("next.title"), next, app.tour && tourRow(app, app.tour)),
  trouble ? troubleMessage(app, trouble, (title) => html("h3", {}, title))
    : !next.length && html("p", { class: "finished" }, app.say(settings.same_room ? "next.room_finished" : "next.finished")),
  prediction === "unavailable" && html("p", { class: "fine" }, app.say("ratings.unavailable")),
  // A visitor's own phone opens on an item, and has shown no welcome.
  app.options.ownPhone && visit.length === 1 && welcomeText(app, html("p", { class: "eyebrow" }, app.say("welcome.greeting"))),
];
