// A catalogue's text with its paragraphs, lists and emphasis. Only these few elements are ever made from it.

import { html } from "./dom.js";

const LIST_ENTRY = /^(?:•|(\d+)\.) (.*)$/;
const [ITALIC, BOLD] = ["\x01", "\x02"];

/** @param {string} line Each mark in it switches its emphasis on or off. */
function emphasised(line) {
  let isItalic = false;
  return line.split(BOLD).map((run, boldMarks) => {
    const pieces = run.split(ITALIC).map((text, at) => {
      if (at > 0) isItalic = !isItalic;
      return isItalic && text ? html("em", {}, text) : text;
    });
    return boldMarks % 2 ? html("strong", {}, pieces) : pieces;
  });
}

/**
 * @param {string} text In the form that reader/core/texts.py describes.
 * @param {string} [lang]
 * @returns {HTMLElement}
 */
export function prose(text, lang) {
  const element = html("div", { class: "prose", lang });
  for (const paragraph of text.trim().split(/\n\s*\n/)) {
    let block = /** @type {HTMLElement | null} */ (null);
    for (const line of paragraph.split("\n")) {
      const [isEntry, value, entry] = LIST_ENTRY.exec(line) ?? [];
      const tag = !isEntry ? "p" : value ? "ol" : "ul";
      if (block?.localName !== tag) block = element.appendChild(html(tag, { dir: isEntry && "auto" }));
      block?.append(isEntry ? html("li", { value }, emphasised(entry)) : html("span", { class: "line", dir: "auto" }, emphasised(line)));
    }
  }
  return element;
}
