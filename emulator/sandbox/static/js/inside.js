// Inside the tag that was last tapped. The commands are that tap's, and the rest follows the tag.

import { byId, choice, classes, figure, html, plural, redraw } from "./dom.js";
import { timeline } from "./timeline.js";

export class InsideTheTag {
  #api;
  #view;
  #item = null;
  #atTap = null;
  #shown = null;

  constructor(api) {
    this.#api = api;
    choice(byId("memory-views"), "view", (chosen) => {
      this.#view = chosen;
      if (this.#shown) redraw(byId("memory"), memory(this.#shown, chosen));
    })("pages");
  }

  /** `item` is the id of the tag's item, if it has one. With no arguments, the panel is emptied. */
  showTap(inside = null, item = null) {
    [this.#atTap, this.#item] = [inside, item];
    this.#draw(inside);
    if (inside) redraw(byId("commands"), timeline(inside));
  }

  /** Takes in what others have done to the tag since. */
  async refresh() {
    const atTap = this.#atTap;
    const now = this.#item !== null && (await this.#api.get(`inside?item=${encodeURIComponent(this.#item)}`));
    if (now && atTap === this.#atTap && summaryOf(now) !== summaryOf(this.#shown)) this.#draw(now);
  }

  #draw(inside) {
    this.#shown = inside;
    byId("no-tag").hidden = Boolean(inside);
    byId("tag").hidden = !inside;
    byId("tag-name").textContent = inside ? [inside.item, inside.chip, `UID ${inside.uid}`].filter(Boolean).join(" · ") : "";
    byId("tag-changed").hidden = inside === this.#atTap;
    showState(inside);
    if (!inside) return;
    redraw(byId("memory"), memory(inside, this.#view));
    redraw(byId("counts"), counts(inside));
  }
}

const summaryOf = ({ visits, touches, torn, wear }) => JSON.stringify([visits, touches, torn, wear]);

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
    inside.touches !== null && html("p", { class: "fine", id: "touches" },
      `The chip's own counter has seen ${figure(inside.touches)} reads, by readers and phones alike.`),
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
