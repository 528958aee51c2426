// Finds items by name, maker, room or id, however the visitor types accents, punctuation, plurals and leading zeros.

// Letters that Unicode does not take apart into a base and an accent.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ" };
const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");

/** Lower-case words with single spaces between them: "St. Paul’s Café 012" gives "st pauls cafe 12". */
export const folded = (text) =>
  text
    .replace(/['’‘ʼʻ`´׳״]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\p{Cf}]/gu, "")
    .replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter])
    .replace(/[^\p{L}\p{N}\p{So}]+/gu, " ")
    .replace(/(^|\D)0+(?=\d)/g, "$1")
    .trim();

// How plurals end in the languages that we have words for, each with how its singular may end.
const PLURAL_ENDINGS = {
  s: [""], es: [""], ies: ["y"], ves: ["f", "fe"], ces: ["z"], x: [""], aux: ["al", "ail"],
  e: ["", "a"], n: [""], en: [""], er: [""], i: ["o", "e", "a"], hi: ["o"], he: ["a"],
};
const SHORTEST_SINGULAR = 3;

/** What this word would be if it is a plural. Most of these are no words, and so match nothing. */
const singularsOf = (word) =>
  Object.entries(PLURAL_ENDINGS)
    .flatMap(([plural, singulars]) => (word.endsWith(plural) ? singulars.map((end) => word.slice(0, -plural.length) + end) : []))
    .filter((singular) => singular.length >= SHORTEST_SINGULAR);

const foldedItems = new WeakMap();

function foldedItem(item) {
  if (!foldedItems.has(item)) {
    const [id, name, room, maker] = [item.id, item.name, item.room, item.maker].map((text) => folded(text ?? ""));
    const names = [name, ...(item.otherNames ?? []).map(folded)];
    const all = ` ${names.join(" ")} ${maker} ${room} ${id} `;
    foldedItems.set(item, { id, name, names, room, all, unspaced: names.join("\n").replaceAll(" ", "") });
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
  const forms = phrase.split(" ").map((word, at) => [starts[at], ...singularsOf(word).map((singular) => ` ${singular} `)]);
  const hasEveryWord = (text) => forms.every((ofWord) => ofWord.some((form) => text.includes(form)));
  const isRoom = ({ room }) => room === phrase;
  const exact = [
    (_, item) => item.id === query.trim(),
    ({ id }) => id === phrase,
    ({ names }) => names.includes(phrase),
    isRoom,
    ({ name }) => ` ${name} `.startsWith(starts.join("").replaceAll("  ", " ")),
    ({ name }) => starts.every((start) => ` ${name} `.includes(start)),
    ({ names }) => names.some((name) => hasEveryWord(` ${name} `)),
  ];
  const loose = [
    ({ all }) => hasEveryWord(all),
    // Inside a word, for compounds and for scripts that are written without spaces.
    (item) => item.unspaced.includes(unspaced) || item.id.startsWith(phrase),
    ({ all }) => starts.every((start) => all.includes(start.endsWith(" ") ? start : start.trim())),
  ];
  // Whoever asks for Room 1 does not want "Vase 1" in Room 2.
  const tests = /\D \d+$/.test(phrase) && items.some((item) => isRoom(foldedItem(item))) ? exact : [...exact, ...loose];
  const found = tests.map(() => []);
  for (const item of items) {
    const texts = foldedItem(item);
    found[tests.findIndex((test) => test(texts, item))]?.push(item);
  }
  return found.flat();
}
