// What a catalogue's columns can hold, and taking those that are not used for details, tours or anything else.

import { html } from "/shared/js/dom.js";
import { languageName, languageOptions } from "../languages.js";
import { actions, button, checkbox, dialog, field, hint, mainButton, select } from "../parts.js";
import { columnName, columnOptions, withColumn } from "./columns.js";

/**
 * @typedef {{headings: string[], columns: Record<string, number>}} Table
 * @typedef {{plain: string[], named: string[], translated: string[]}} Roles
 */

/** @type {Record<string, string>} */
const ROLE_WORDS = {
  item: "Id",
  name: "Name",
  description: "Description",
  maker: "Maker or author",
  date: "Date",
  picture: "Picture",
  credit: "Picture's credit",
  alt: "What the picture shows",
  audio: "Recording",
  transcript: "Text of the recording",
  keywords: "Subjects",
  kind: "Kind of object",
  period: "Period",
  cluster: "Room or section",
  url: "Its own web page",
  lat: "Latitude",
  lon: "Longitude",
  floor: "Floor",
  x: "Across the plan",
  y: "Down the plan",
  route: "Place on the route",
  closed: "Closed",
  "on-view": "On view",
  stock: "Number in stock",
  tracked: "Whether stock is counted",
  hidden: "Hidden",
  published: "Published",
  status: "Status",
  location: "Whereabouts",
  promoted: "Promoted",
  work: "Book or product that it is a copy of",
  parent: "Product that it is a variant of",
  "former-id": "Former id",
  detail: "Detail",
  tour: "Stop's number on a tour",
  "tour-text": "Text for a tour",
  "tour-audio": "Recording for a tour",
  "tour-transcript": "Text of the recording for a tour",
  "tour-name": "Name of a tour",
};
const MOST_OFFERED = 200;

/** A role is such as `name`, `name:de`, `tour:Families` or `detail:Maße:de`. @param {string} role */
function roleWords(role) {
  const [base, ...rest] = role.split(":");
  const name = /^(detail|tour)/.test(base) && rest.shift();
  return (ROLE_WORDS[base] ?? base) + (name ? `: ${name}` : "") + (rest.length ? ` (${languageName(rest[0])})` : "");
}

export const CATALOGUE_COLUMNS = { always: ["item", "name", "cluster", "picture"], needed: ["item"], order: Object.keys(ROLE_WORDS), words: roleWords };

/** A heading without the colons that divide a role, or a prefix such as `dcterms:` or `tour: `. @param {string} heading */
const asName = (heading) => heading.replace(/^\w+:\s*(?=\S)/, "").split(/[\s:]+/).join(" ").trim();

/** "Medium (de)" is in German if other columns are, and "Size (in)" is in inches. @param {string} heading @param {Table["columns"]} columns */
function detailRole(heading, columns) {
  const [, name, code] = /^(.+?)\s*\(([a-z]{2,3})\)$/.exec(heading) ?? [];
  return code && Object.keys(columns).some((role) => role.endsWith(`:${code}`)) ? `detail:${asName(name)}:${code}` : `detail:${asName(heading)}`;
}

/** Gives the role and the position of the column that staff choose, if any. @param {Table} table @param {Roles} roles */
function askForColumn({ headings }, roles) {
  const name = html("input", { type: "text" });
  const nameField = field("Name of the detail or tour", name, "As visitors will see it.");
  const column = select(columnOptions(headings), "", suggestName);
  const language = select([["", "The main language"], ...languageOptions()], "", () => {});
  const role = select([...roles.plain, ...roles.named].map((each) => [each, roleWords(each)]), "description", fitFields);

  function suggestName() {
    name.value = asName(headings[column.value]);
  }

  function fitFields() {
    nameField.hidden = !roles.named.includes(role.value);
    language.disabled = role.value === "tour" || ![...roles.translated, ...roles.named].includes(role.value);
  }

  function chosen() {
    const named = name.value.split(/[\s:]+/).join(" ").trim();
    if (!nameField.hidden && !named) throw new Error("Give it a name.");
    return [[role.value, !nameField.hidden && named, !language.disabled && language.value].filter(Boolean).join(":"), Number(column.value)];
  }

  suggestName();
  fitFields();
  return dialog("Use another column", (/** @type {(result: unknown) => void} */ close) => [
    field("Column", column), field("What it holds", role), nameField, field("Language", language),
    actions(button("Cancel", () => close(null)), mainButton("Use it", () => close(chosen()))),
  ]);
}

/**
 * @param {{table?: Table, unreadable?: boolean}} preview
 * @param {{columns: Record<string, string>}} reading
 * @param {Roles} roles
 * @param {(changed: object) => Promise<void>} read
 */
export function furtherColumns({ table, unreadable }, reading, roles, read) {
  if (!table?.headings.length) return null;
  const { headings, columns } = table;
  /** @param {string} role @param {number | null} at */
  const use = (role, at) => read({ columns: withColumn(table, reading.columns, role, at === null ? "" : columnName(headings, at)) });

  const addColumn = async () => {
    const chosen = await askForColumn(table, roles);
    if (chosen) await use(chosen[0], chosen[1]);
  };

  const boxes = headings.flatMap((heading, at) => {
    const its = Object.keys(columns).filter((role) => columns[role] === at);
    const detail = its.find((role) => role.startsWith("detail:"));
    if (unreadable || !asName(heading) || (its.length && !detail)) return [];
    const role = detail ?? detailRole(heading, columns);
    const isTicked = Boolean(reading.columns[role]) || (Boolean(detail) && !Object.keys(reading.columns).some((each) => each.startsWith("detail")));
    return [checkbox(heading, isTicked, (/** @type {boolean} */ isOn) => use(role, isOn ? at : null))];
  });
  return [
    boxes.length > 0 && html("fieldset", {}, html("legend", {}, "Further details"),
      hint("Nothing is published from these columns, unless you tick one to show it on each item's page."),
      html("div", { class: "ticks" }, boxes.slice(0, MOST_OFFERED))),
    actions(button("Use another column", addColumn)),
  ];
}
