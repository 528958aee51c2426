// Which column of the spreadsheet is taken for what, and how the file is read.

import { html } from "/shared/js/dom.js";
import { languageName, languageOptions } from "../languages.js";
import { actions, bullets, button, checkbox, dialog, field, hint, mainButton, notice, select } from "../parts.js";

const ROLE_WORDS = {
  item: "Id",
  name: "Name",
  description: "Description",
  maker: "Maker or author",
  date: "Date",
  picture: "Picture",
  audio: "Recording",
  transcript: "Text of the recording",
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
  promoted: "Promoted",
  work: "Book or product that it is a copy of",
  "former-id": "Former id",
};
const ALWAYS_SHOWN = ["item", "name", "cluster", "picture"];
const ENCODINGS = [
  ["", "Work it out"],
  ["utf-8", "Any alphabet (UTF-8)"],
  ["cp1252", "Western European"],
  ["cp1250", "Central European"],
  ["cp1251", "Cyrillic"],
  ["cp1253", "Greek"],
  ["cp1254", "Turkish"],
  ["cp1255", "Hebrew"],
  ["cp1256", "Arabic"],
  ["cp1257", "Baltic"],
  ["cp874", "Thai"],
  ["cp932", "Japanese"],
  ["cp949", "Korean"],
  ["gb18030", "Chinese, simplified"],
  ["big5", "Chinese, traditional"],
  ["mac-roman", "Western European, from an old Mac"],
  ["cp850", "Western European, from DOS"],
  ["utf-16-le", "Any alphabet (UTF-16)"],
];
const [AUTOMATIC, NONE] = ["automatic", "none"];

function roleWords(role) {
  const [base, language] = role.split(":");
  return (ROLE_WORDS[base] ?? base) + (language ? ` (${languageName(language)})` : "");
}

const isUnique = (headings, heading) => headings.indexOf(heading) === headings.lastIndexOf(heading);

const columnOptions = (headings) =>
  headings.map((heading, at) =>
    [at, heading ? heading.slice(0, 60) + (isUnique(headings, heading) ? "" : ` (column ${at + 1})`) : `Column ${at + 1}`]);

/** A column goes by its heading where that is unmistakable, and otherwise by its position from 1. */
function columnName(headings, at) {
  const heading = headings[at];
  return /\D/.test(heading) && isUnique(headings, heading) ? heading : `${at + 1}`;
}

export function columnChoices(preview, reading, facts, read) {
  const { table, unreadable, notes = [] } = preview;
  const problem = unreadable && notice("bad", preview.error);
  if (!table?.headings.length) return problem;
  const { headings, sample, columns } = table;

  function choose(role, value) {
    const chosen = { ...reading.columns, [role]: value === NONE ? "" : columnName(headings, Number(value)) };
    if (value === AUTOMATIC) delete chosen[role];
    return read({ columns: chosen });
  }

  function taken(role) {
    const chosen = reading.columns[role];
    if (chosen === "") return NONE;
    const at = chosen ? headings.findIndex((_, each) => columnName(headings, each) === chosen) : -1;
    return at >= 0 ? at : columns[role] ?? (unreadable ? AUTOMATIC : NONE);
  }

  function row(role) {
    const at = taken(role);
    const options = [
      ...(unreadable || role in reading.columns ? [[AUTOMATIC, "Work it out"]] : []),
      ...(role === "item" ? [] : [[NONE, "No column"]]),
      ...columnOptions(headings),
    ];
    const control = select(options, at, (value) => choose(role, value), { "aria-label": `Column for: ${roleWords(role)}`, "data-key": role });
    const cells = [...new Set(sample.map((cells) => cells[at]))].filter(Boolean).slice(0, 3);
    return html("tr", { class: role === preview.role && "at-fault" },
      html("th", { scope: "row" }, roleWords(role)), html("td", {}, control), html("td", { class: "sample" }, cells.join(" · ")));
  }

  async function addColumn() {
    const nothing = () => {};
    const column = select(columnOptions(headings), "", nothing);
    const language = select([["", "The main language"], ...languageOptions()], "", nothing);
    const allowLanguage = () => (language.disabled = !facts.translated.includes(role.value));
    const role = select(facts.roles.map((each) => [each, roleWords(each)]), "description", allowLanguage);
    const isAgreed = await dialog("Use another column", (close) => [
      field("Column", column), field("What it holds", role), field("Language", language),
      actions(button("Cancel", () => close(false)), mainButton("Use it", () => close(true))),
    ]);
    if (isAgreed) await choose(role.value + (language.value && !language.disabled ? `:${language.value}` : ""), column.value);
  }

  const order = (role) => facts.roles.indexOf(role.split(":")[0]);
  const roles = [...new Set([...ALWAYS_SHOWN, ...Object.keys({ ...columns, ...reading.columns }), preview.role ?? "item"])];
  const unused = unreadable ? [] : headings.filter((heading, at) => heading && !Object.values(columns).includes(at));
  return [
    problem,
    html("table", { class: "columns" },
      html("thead", {}, html("tr", {}, ["For", "Column", "Its first cells"].map((words) => html("th", { scope: "col" }, words)))),
      html("tbody", {}, roles.sort((one, other) => order(one) - order(other)).map(row))),
    unused.length > 0 && hint(`Not used: ${unused.slice(0, 12).join(", ")}${unused.length > 12 ? ", and more" : ""}.`),
    notes.length > 0 && notice("info", notes.length > 1 ? bullets(notes) : notes),
    actions(button("Use another column", addColumn),
      Object.keys(reading.columns).length > 0 && button("Undo my choices of column", () => read({ columns: {} }))),
  ];
}

export function readingChoices({ table, sheets = [], sheet }, reading, read) {
  const choice = (label, name, options, value, also = {}) =>
    field(label, select(options, value ?? "", (chosen) => read({ [name]: chosen || (name === "decimal" ? null : ""), ...also }), { "data-key": name }));
  const width = table?.headings.length ?? 0;
  const sheetOptions = [["", "Work it out"], ...sheets.map((name) => [name, name])];
  return [
    html("div", { class: "pair" },
      sheets.length || reading.sheet
        ? choice("Sheet", "sheet", sheetOptions, reading.sheet || sheet, { columns: {}, headless_columns: 0 })
        : choice("Alphabet", "encoding", ENCODINGS, reading.encoding),
      choice("Decimal mark", "decimal", [["", "Work it out"], ["point", "Point, as in 1.5"], ["comma", "Comma, as in 1,5"]], reading.decimal)),
    (width > 0 || reading.headless_columns > 0) &&
      checkbox("The file has no row of headings", reading.headless_columns > 0, (isSo) => read({ headless_columns: isSo ? width : 0, columns: {} })),
  ];
}
