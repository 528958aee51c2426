// Which column of a table is taken for what, and how the file is read.

import { html } from "/shared/js/dom.js";
import { actions, bullets, button, checkbox, field, notice, select } from "../parts.js";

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
const DATE_ORDERS = [["", "Work it out"], ["day-first", "Day, month, year"], ["month-first", "Month, day, year"], ["year-first", "Year, month, day"]];
const [AUTOMATIC, NONE] = ["automatic", "none"];

const isUnique = (headings, heading) => headings.indexOf(heading) === headings.lastIndexOf(heading);

export const columnOptions = (headings) =>
  headings.map((heading, at) =>
    [at, heading ? heading.slice(0, 60) + (isUnique(headings, heading) ? "" : ` (column ${at + 1})`) : `Column ${at + 1}`]);

/** A column goes by its heading where that is unmistakable, and otherwise by its position from 1. */
export function columnName(headings, at) {
  const heading = headings[at];
  return /\D/.test(heading) && isUnique(headings, heading) ? heading : `${at + 1}`;
}

/** Details are given as a whole list, so a choice of one must name the others too. */
export function withColumn({ headings, columns }, chosen, role, column) {
  const isDetail = (each) => each.split(":")[0] === "detail";
  if (!isDetail(role)) return Object.fromEntries(Object.entries({ ...chosen, [role]: column }).filter(([, each]) => each !== null));
  const earlier = Object.keys(chosen).some(isDetail) ? Object.entries(chosen) : Object.entries(columns).map(([each, at]) => [each, columnName(headings, at)]);
  const details = Object.entries({ ...Object.fromEntries(earlier), [role]: column }).filter(([each, name]) => isDetail(each) && name);
  return Object.fromEntries([...Object.entries(chosen).filter(([each]) => !isDetail(each)), ...(details.length ? details : [["detail", ""]])]);
}

/** `kind` has the roles that are `always` shown, those that are `needed`, their `order` and each one's `words`. */
export function columnChoices(preview, reading, kind, read) {
  const { table, unreadable, notes = [] } = preview;
  const problem = unreadable && notice("bad", preview.error);
  if (!table?.headings.length) return problem;
  const { headings, sample, columns } = table;

  function choose(role, value) {
    const column = value === AUTOMATIC ? null : value === NONE ? "" : columnName(headings, Number(value));
    return read({ columns: withColumn(table, reading.columns, role, column) });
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
      ...(kind.needed.includes(role) ? [] : [[NONE, "No column"]]),
      ...columnOptions(headings),
    ];
    const control = select(options, at, (value) => choose(role, value), { "aria-label": `Column for: ${kind.words(role)}`, "data-key": role });
    const cells = [...new Set(sample.map((cells) => cells[at]))].filter(Boolean).slice(0, 3);
    return html("tr", { class: role === preview.role && "at-fault" },
      html("th", { scope: "row" }, kind.words(role)), html("td", {}, control), html("td", { class: "sample" }, cells.join(" · ")));
  }

  const order = (role) => kind.order.indexOf(role.split(":")[0]);
  const roles = [...new Set([...kind.always, ...Object.keys({ ...columns, ...reading.columns }), preview.role ?? "item"])].filter((role) => role !== "detail");
  return [
    problem,
    html("table", { class: "columns" },
      html("thead", {}, html("tr", {}, ["For", "Column", "Its first cells"].map((words) => html("th", { scope: "col" }, words)))),
      html("tbody", {}, roles.sort((one, other) => order(one) - order(other)).map(row))),
    notes.length > 0 && notice("info", notes.length > 1 ? bullets(notes) : notes),
    Object.keys(reading.columns).length > 0 && actions(button("Undo my choices of column", () => read({ columns: {} }))),
  ];
}

export function readingChoices({ table, sheets = [], sheet }, reading, read, { isLog = false } = {}) {
  const choice = (label, name, options, value, also = {}) =>
    field(label, select(options, value ?? "", (chosen) => read({ [name]: chosen || (["decimal", "dates"].includes(name) ? null : ""), ...also }), { "data-key": name }));
  const width = table?.headings.length ?? 0;
  const sheetOptions = [["", "Work it out"], ...sheets.map((name) => [name, name])];
  return [
    html("div", { class: "pair" },
      sheets.length || reading.sheet
        ? choice("Sheet", "sheet", sheetOptions, reading.sheet || sheet, { columns: {}, headless_columns: 0 })
        : choice("Alphabet", "encoding", ENCODINGS, reading.encoding),
      isLog
        ? choice("Order of dates", "dates", DATE_ORDERS, reading.dates)
        : choice("Decimal mark", "decimal", [["", "Work it out"], ["point", "Point, as in 1.5"], ["comma", "Comma, as in 1,5"]], reading.decimal)),
    isLog && checkbox("Each row lists one visit", Boolean(reading.visit_per_row), (isSo) => read({ visit_per_row: isSo })),
    (width > 0 || reading.headless_columns > 0) &&
      checkbox("The file has no row of headings", reading.headless_columns > 0, (isSo) => read({ headless_columns: isSo ? width : 0, columns: {} })),
  ];
}
