// Tours. A backend only keeps the id of the chosen one, and all else follows from the stops of the visit.

import { html } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Screens } from "./screens.js" */
/** @typedef {{id: string, name: string, stops: number[], unseen: number[]}} Tour */
/** @typedef {{number: number, why: string}} Entry */

/**
 * @param {Screens} app
 * @returns {Tour[]}
 */
export function toursOf(app) {
  /** @type {{id: string, names: Record<string, string>, stops: number[]}[]} */
  const tours = app.venue.tours;
  const seen = new Set(app.state.visit.map((/** @type {Entry} */ stop) => stop.number));
  return tours.map(({ id, names, stops }) => ({
    id, stops, name: names[app.catalogue.language.content] ?? id, unseen: stops.filter((number) => !seen.has(number)),
  }));
}

/**
 * The list, led by the tour's first unseen stop. Whoever has passed that by is also given the stop after this one.
 * @param {Entry[]} entries
 * @param {Tour | undefined} tour
 * @param {number | null} here
 * @returns {Entry[]}
 */
export function ledByTour(entries, tour, here) {
  if (!tour?.unseen.length) return entries;
  const [first] = tour.unseen;
  const onward = tour.stops.slice(tour.stops.indexOf(here ?? -1) + 1).find((number) => tour.unseen.includes(number));
  const stops = [...new Set([first, onward ?? first])];
  const others = entries.filter(({ number }) => !stops.includes(number));
  return [...stops.map((number) => ({ number, why: "tour" })), ...others].slice(0, entries.length || stops.length);
}

/**
 * How far the visitor has come.
 * @param {Screens} app
 * @param {Tour} tour
 */
export function tourProgress(app, { stops, unseen }) {
  const [seen, count] = [stops.length - unseen.length, stops.length];
  return html("span", { class: "progress", style: { "--share": seen / count } },
    unseen.length ? app.say("tour.progress", { seen, count }) : app.say("tour.finished"));
}

/**
 * Touching it picks the tour, and shows its stops.
 * @param {Screens} app
 * @param {Tour} tour
 */
export function tourRow(app, tour) {
  const isChosen = tour.id === app.tour?.id;
  function open() {
    if (!isChosen) app.chooseTour(tour.id);
    if (app.navigation.route.view !== "tours") app.go({ view: "tours" });
  }
  return html("button", { class: "row tour", "data-key": `tour ${tour.id}`, onclick: open },
    html("span", { class: "emblem" }, icon("tours")),
    html("span", { class: "row-text" },
      html("span", { class: "row-name" }, html("bdi", {}, tour.name)),
      isChosen ? tourProgress(app, tour) : html("span", { class: "row-reason" }, app.say("tour.stops", { count: tour.stops.length }))),
    icon("onward"));
}

/**
 * @param {Screens} app
 * @param {Tour[]} tours
 */
export const tourRows = (app, tours) => html("ul", { class: "rows" }, tours.map((tour) => html("li", {}, tourRow(app, tour))));
