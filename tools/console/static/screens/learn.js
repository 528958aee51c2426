// Past sales, loans or visits: dropping a file, and the list of those that have been learnt.

import { html, redraw } from "/shared/js/dom.js";
import { get, post } from "../api.js";
import { dropZone } from "../dropping.js";
import { actions, attempt, button, card, confirmed, counted, day, field, hint, liveRegion, more, notice, number, page, region, rows, select, text, working } from "../parts.js";
import { columnChoices, readingChoices } from "./columns.js";

/**
 * @typedef {object} Log
 * @property {string} id
 * @property {string} name
 * @property {string} learnt_on
 * @property {"sales" | "loans" | "visits"} kind
 * @property {number | null} visits Unknown for what an earlier version learnt.
 * @property {string | null} first_day
 * @property {string | null} last_day
 */

const KINDS = [["sales", "Sales"], ["loans", "Loans"], ["visits", "Visits"]];
/** @type {Record<string, string>} */
const ROLE_WORDS = { visitor: "Order, borrower or visitor", item: "Item's id", time: "Date or time", date: "Day", person: "Customer" };
const COLUMNS = {
  always: ["visitor", "item", "time", "person"],
  order: Object.keys(ROLE_WORDS),
  needed: ["visitor", "item"],
  words: (/** @type {string} */ role) => ROLE_WORDS[role] ?? role,
};

/** Books that went out together are one basket. @param {number} visits @param {Log["kind"]} kind */
const amount = (visits, kind) => (kind === "visits" ? counted(visits, "visit") : `${counted(visits, "basket")} of ${kind}`);

/** @param {Log} log */
const size = ({ visits, kind, first_day: first, last_day: last }) =>
  (visits === null ? `Past ${kind}` : amount(visits, kind)) + (first ? `, from ${day(first)} to ${day(last)}` : "");

/** @param {{log: Log, new_visits: number, items: number, people_column: string | null}} lesson */
const learnt = ({ log, new_visits: newVisits, items, people_column: people }) =>
  notice("good",
    text("Learnt ", html("b", {}, log.name), `: ${size(log)}, with ${counted(items, "item")}.`,
      newVisits < (log.visits ?? 0) && ` ${number((log.visits ?? 0) - newVisits)} of them were known already, and count once.`),
    people && text(`People were told apart by the column “${people}”, which is not kept.`),
    text("Visitors get the new suggestions when you publish the guide again, and give lent devices a new pack."));

/** @param {any} _first @param {{limits: object}} facts */
export function learnScreen(_first, { limits }) {
  const [status, kind, columns, reading, list] = [liveRegion(), region(), region(), region(), region()];
  const readingPanel = more("How the file is read", reading);
  const choices = card("Was it read rightly?", hint("If you change anything here, the file is learnt again in place of this reading."),
    kind, columns, readingPanel, actions(button("Done", () => post("logs/discard"))));
  /** @type {string | null} */
  let listedAfter = null;
  /** @type {any} The latest reading that has ended. It stays on screen while the next is made. */
  let ended = null;
  let file = "";

  /** @param {Log} log */
  async function forget(log) {
    if (!(await confirmed("Take this file out?", `Suggestions will no longer rest on ${log.name}. You can drop it again later.`, "Take it out"))) return;
    await post("logs/forget", { id: log.id });
  }

  /** @param {Log} log */
  const row = (log) =>
    html("li", {},
      html("div", { class: "words" }, html("b", {}, html("bdi", {}, log.name)), hint(`${size(log)}. Learnt on ${day(log.learnt_on)}.`)),
      button("Take it out", () => forget(log), { "aria-label": `Take it out: ${log.name}` }));

  async function refresh() {
    const { logs } = await get("logs");
    redraw(list, logs, () => (logs.length ? rows(logs.map(row)) : hint("Nothing yet.")));
  }

  const zone = dropZone({
    path: "logs/file",
    words: "Drop an export of sales, loans or visits here.",
    choosers: [["Choose a file", {}]],
    limits,
    /** @param {{path: string}[]} files */
    before(files) {
      if (files.length > 1) throw new Error("Give one file at a time.");
      file = files[0].path;
      return post("logs/discard");
    },
    after: (/** @type {boolean} */ hasArrived) => hasArrived && post("logs/learn", { reading: { file } }),
  });
  const element = page("Learn", "Past sales, loans or visits show what goes together. They improve the suggestions, and are never reported as visitors.",
    card("Learn from a file",
      text("It needs a row for each item that was sold, lent or visited, with the item's id and the order, borrower or visitor. Exports that overlap count once."),
      zone, status),
    choices,
    card("What has been learnt", list));

  function showChoices() {
    const { asked } = ended;
    /** @param {object} changed */
    const read = (changed) => post("logs/learn", { ...asked, reading: { ...asked.reading, ...changed } });
    const kinds = ended.log ? KINDS : [["", "Work it out"], ...KINDS];
    /** @param {string} chosen */
    const chooseKind = (chosen) => post("logs/learn", { ...asked, kind: chosen || null });
    redraw(kind, ended.number, () => html("div", { class: "pair" },
      field("What the file holds", select(kinds, ended.log?.kind ?? asked.kind ?? "", chooseKind, { "data-key": "kind" }))));
    redraw(columns, ended.number, () => columnChoices(ended, asked.reading, COLUMNS, read));
    redraw(reading, ended.number, () => readingChoices(ended, asked.reading, read, { isLog: true }));
  }

  /** @param {any} state */
  function draw({ tasks: { learn: task } }) {
    if (task?.unreadable && !task.running && ended?.number !== task.number) readingPanel.open = true;
    if (!task?.running) ended = task?.log || task?.unreadable ? task : null;
    choices.hidden = !ended;
    if (ended) showChoices();
    redraw(status, task, () => {
      if (!task) return null;
      if (task.running) return working(task.job === "learn" ? "Learning" : "Taking it out");
      if (task.unreadable) return notice("bad", "The file can't be read in this way. “Was it read rightly?”, below, says why.");
      if (task.error) return notice("bad", task.error);
      return task.job === "learn" ? learnt(task) : notice("good", `${task.name} is taken out.`);
    });
    if (!task?.running && listedAfter !== `${task?.number}`) {
      listedAfter = `${task?.number}`;
      attempt(refresh)(null);
    }
  }
  return { element, draw };
}
