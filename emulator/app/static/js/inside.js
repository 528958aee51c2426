// Inside the tag, as the last tap left it.

import { screens } from "./api.js";
import { byId, choice, classes, figure, html, plural, redraw } from "./dom.js";
import { timeline } from "./timeline.js";

export function startInside() {
  let view;
  let drawn;
  const showMemory = () => screens.latest?.inside && redraw(byId("memory"), memory(screens.latest.inside, view));
  choice(byId("memory-views"), "view", (chosen) => {
    view = chosen;
    showMemory();
  })("pages");

  screens.listen(({ inside }) => {
    const wanted = JSON.stringify(inside);
    if (wanted === drawn) return;
    drawn = wanted;
    byId("no-tag").hidden = Boolean(inside);
    byId("tag").hidden = !inside;
    byId("tag-name").textContent = inside ? [inside.item, inside.chip, `UID ${inside.uid}`].filter(Boolean).join(" · ") : "";
    showState(inside);
    if (!inside) return;
    showMemory();
    redraw(byId("counts"), counts(inside));
    redraw(byId("commands"), timeline(inside));
  });
}

function showState(inside) {
  const [kind, text] =
    !inside ? ["", ""]
    : inside.problem ? ["bad", "Not usable"]
    : inside.torn ? ["bad", "Torn: the other copy is whole, and the next tap mends this one"]
    : inside.mended ? ["good", "Mended: this tap made both copies equal again"]
    : ["", "At rest: both copies are equal"];
  Object.assign(byId("tag-state"), { className: kind, textContent: text, hidden: !inside });
}

function memory(inside, view) {
  const { wear, page_bytes: pageBytes } = inside;
  const cell = (page) =>
    html("span", {
      class: classes({ page: true, header: page.header, blank: /^0+$/.test(page.hex), written: page.written, torn: page.torn }),
      style: view === "wear" && { "--wear": Math.sqrt(page.wear / Math.max(1, wear.most)) },
      title: `Bytes ${page.offset} to ${page.offset + pageBytes - 1}: ${page.hex}, written ${plural(page.wear, "time")}`,
    }, view === "bytes" && page.hex);
  const field = ({ name, kind, pages, hidden }) => {
    const having = (flag) => pages.filter((page) => page[flag]).length;
    const summary = `${name}: ${plural(pages.length + hidden, "page")}, ${having("written")} written, ${having("torn")} torn`;
    return html("div", { class: `field ${kind}` },
      html("span", { class: "field-name" }, name),
      html("div", { class: "pages", role: view === "bytes" ? "group" : "img", "aria-label": summary },
        pages.map(cell), hidden > 0 && html("small", {}, `and ${figure(hidden)} more`)));
  };
  const keys = view === "wear"
    ? [["key-fresh", "Never written"], ["key-worn", `Written ${plural(wear.most, "time")}`]]
    : [["key-header", "Checksum and visits"], ["key-entries", "Entries"], ["key-written", "Just written"], ["key-torn", "Torn"]];
  return [
    html("div", { class: `fields as-${view}` }, inside.fields.map(field)),
    html("ul", { class: "legend" }, keys.map(([key, text]) => html("li", { class: key }, text))),
    html("p", { class: "fine", id: "wear" },
      `A page has ${pageBytes} bytes, and ${plural(inside.free_bytes, "byte")} are free. `,
      `The most worn page has had ${figure(wear.most)} of its ${figure(wear.endurance)} rated writes.`),
    inside.links.map((link) => html("p", { class: "fine" }, "Its link, for ordinary phones: ", html("code", {}, link))),
  ];
}

function counts(inside) {
  if (inside.problem) return html("p", { class: "fine" }, inside.problem);
  const most = Math.max(1, ...inside.counts.flatMap((row) => [row.before, row.after]));
  const bar = (count) => html("td", { style: { "--share": count / most } }, figure(count));
  const row = ({ name, before, after }) => html("tr", {}, html("th", { scope: "row", title: name }, name), bar(before), bar(after));
  const headings = ["Other item", "Seen before", "Seen after"].map((text) => html("th", { scope: "col" }, text));
  return [
    html("p", { class: "total" }, html("b", { id: "tag-visits" }, figure(inside.visits)), inside.visits === 1 ? " visit" : " visits",
      inside.counts.length > 0 && (inside.exact ? ", with exact counts" : ", with aged or partial counts")),
    inside.counts.length
      ? html("div", { class: "scroller", tabindex: 0, role: "region", "aria-label": "Counts on the tag" },
        html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, inside.counts.map(row))),
        inside.more_counts > 0 && html("p", { class: "fine" }, `and ${figure(inside.more_counts)} smaller ones`))
      : html("p", { class: "fine" }, "Nobody has come here from another tag yet."),
  ];
}
