// Keys on the screen, for a lent device that has none. Search ignores case, accents and punctuation, so they do too.

import { html, redraw } from "./dom.js";
import { icon } from "./icons.js";
import { folded } from "./matching.js";

/** @import { Screens } from "./screens.js" */

/** @type {Record<string, string[]>} */
const LATIN_ROWS = {
  en: ["qwertyuiop", "asdfghjkl", "zxcvbnm"],
  de: ["qwertzuiop", "asdfghjkl", "yxcvbnm"],
  fr: ["azertyuiop", "qsdfghjklm", "wxcvbn"],
};
const DIGIT_ROW = "1234567890";
const MOST_OTHER_LETTERS = 36;

/**
 * Rows of Latin letters, and of the commonest other letters in these names. Those that are used more come first.
 * @param {string} language
 * @param {string[]} names
 * @returns {string[][]}
 */
function alphabetsFor(language, names) {
  const latin = LATIN_ROWS[language.split("-")[0]] ?? LATIN_ROWS.en;
  /** @type {string[]} */
  const letters = folded(names.join(" ")).match(/\p{L}/gu) ?? [];
  const others = letters.filter((letter) => letter > "z");
  if (!others.length) return [latin];
  /** @type {Record<string, number>} */
  const uses = {};
  for (const letter of others) uses[letter] = (uses[letter] ?? 0) + 1;
  const keys = Object.keys(uses).sort((a, b) => uses[b] - uses[a]).slice(0, MOST_OTHER_LETTERS).sort();
  const length = Math.ceil(keys.length / 3);
  const own = [0, 1, 2].map((row) => keys.slice(row * length, (row + 1) * length).join(""));
  return 2 * others.length > letters.length ? [own, latin] : [latin, own];
}

/**
 * The keys for a search field. They show while it has the focus.
 * @param {Screens} app
 * @param {HTMLInputElement} input
 * @param {() => string[]} names Gives what can be searched for.
 * @returns {HTMLElement}
 */
export function screenKeyboard(app, input, names) {
  const element = html("div", {
    class: "keyboard", dir: "ltr", role: "group", "aria-label": app.say("keyboard.title"), hidden: "hidden",
    // The field keeps the focus.
    onmousedown: (/** @type {Event} */ event) => event.preventDefault(),
  });
  /** @type {string[][]} */
  let alphabets = [];

  /**
   * @param {string} text Replaces the selection. Empty text with nothing selected takes out the letter before.
   */
  function type(text) {
    const [start, end] = [input.selectionStart ?? 0, input.selectionEnd ?? 0];
    const erased = text || start < end ? "" : ([...input.value.slice(0, start)].pop() ?? "");
    input.setRangeText(text, start - erased.length, end, "end");
    input.dispatchEvent(new Event("input"));
  }

  /**
   * @param {string | Node} face
   * @param {() => void} onclick
   * @param {string} [name] Of a key that is no letter.
   */
  const key = (face, onclick, name) =>
    html("button", { class: name && `key-${name}`, "aria-label": name && app.say(`keyboard.${name}`), tabindex: -1, onclick }, face);

  function changeAlphabet() {
    alphabets.reverse();
    draw();
  }

  function draw() {
    const [digits, top, middle, bottom] = [DIGIT_ROW, ...alphabets[0]].map((row) => [...row].map((letter) => key(letter, () => type(letter))));
    const rows = [
      digits,
      top,
      [middle, key(icon("erase"), () => type(""), "erase")],
      [alphabets.length > 1 && key(icon("language"), changeAlphabet, "letters"), bottom,
        key(icon("space"), () => type(" "), "space"), key(icon("check"), () => input.blur(), "done")],
    ];
    redraw(element, alphabets[0], () => rows.map((keys) => html("div", {}, keys)));
  }

  /** @param {boolean} isShown */
  function show(isShown) {
    element.hidden = !isShown;
    // The room that the keys needed stays, so that nothing moves under a finger that is choosing a result.
    element.parentElement?.classList.add("typing");
  }

  input.inputMode = "none";
  input.addEventListener("focus", () => {
    alphabets = alphabetsFor(app.catalogue.language.words_in, names());
    draw();
    show(true);
    // On a small screen, the keys leave room for little more than the field and what it finds.
    input.scrollIntoView({ block: "start" });
  });
  input.addEventListener("blur", () => show(false));
  return element;
}
