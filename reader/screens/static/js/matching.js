// Finds items by name, maker, room or id, however the visitor types accents and punctuation.

// Letters that Unicode does not take apart into a base and an accent.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ" };
const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");

/** Lower-case words with single spaces between them: "St. Paul’s Café" gives "st pauls cafe". */
export const folded = (text) =>
  text
    .replace(/['’‘ʼʻ`´׳״]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\p{Cf}]/gu, "")
    .replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter])
    .replace(/[^\p{L}\p{N}\p{So}]+/gu, " ")
    .trim();

const foldedItems = new WeakMap();

function foldedItem(item) {
  if (!foldedItems.has(item)) {
    const [id, name, room, maker] = [item.id, item.name, item.room, item.maker].map((text) => folded(text ?? ""));
    foldedItems.set(item, { id, name, room, all: ` ${name} ${maker} ${room} ${id} `, unspaced: name.replaceAll(" ", "") });
  }
  return foldedItems.get(item);
}

/** Every item that matches, best first. Equally good ones keep their order. */
export function matches(items, query) {
  const phrase = folded(query);
  if (!phrase) return [];
  // A word may be unfinished, but a number is whole: "room 1" does not ask for Room 12.
  const starts = phrase.split(" ").map((word) => (/^\d+$/.test(word) ? ` ${word} ` : ` ${word}`));
  const unspaced = phrase.replaceAll(" ", "");
  const isRoom = ({ room }) => room === phrase;
  const exact = [
    ({ id }) => id === phrase,
    ({ name }) => name === phrase,
    isRoom,
    ({ name }) => ` ${name} `.startsWith(starts.join("").replaceAll("  ", " ")),
    ({ name }) => starts.every((start) => ` ${name} `.includes(start)),
  ];
  const loose = [
    ({ all }) => starts.every((start) => all.includes(start)),
    // Inside a word, for compounds and for scripts that are written without spaces.
    (item) => item.unspaced.includes(unspaced) || item.id.startsWith(phrase),
    ({ all }) => starts.every((start) => all.includes(start.endsWith(" ") ? start : start.trim())),
  ];
  // Whoever asks for Room 1 does not want "Vase 1" in Room 2.
  const tests = /\D \d+$/.test(phrase) && items.some((item) => isRoom(foldedItem(item))) ? exact : [...exact, ...loose];
  const found = tests.map(() => []);
  for (const item of items) {
    const texts = foldedItem(item);
    found[tests.findIndex((test) => test(texts))]?.push(item);
  }
  return found.flat();
}
