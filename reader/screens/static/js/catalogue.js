// The venue's words, items and plans in one language, read part by part. content.py describes the files.

const RIGHT_TO_LEFT = /[\u0590-\u08ff]/;

/** The two marks keep text of one direction whole inside a sentence of the other. */
const isolated = (text) => `\u2068${text}\u2069`;

/** Files that a server gives under `base`. The guide has a source of its own, with the same three functions. */
export const servedFiles = (base) => ({
  async read(name) {
    const response = await fetch(base + name);
    if (!response.ok) throw new Error(`${name}: ${response.status}`);
    return response.json();
  },
  url: (name) => `${base}media/${name}`,
  thumbnail: async ({ picture }) => `${base}media/${picture.replace(".", ".small.")}`,
});

/** Keeps what `read` gives for each name. A failure is not kept, so the next call tries again. */
export function remembering(read) {
  const answers = new Map();
  return (name) => {
    if (!answers.has(name)) {
      answers.set(name, read(name));
      answers.get(name).catch(() => answers.delete(name));
    }
    return answers.get(name);
  };
}

const recordOf = (fields, row) => Object.fromEntries(row.map((value, at) => [fields[at], value]).filter(([, value]) => value !== 0));

export class Catalogue {
  #read;
  #words;
  #cards = [];

  constructor(source, venue, language) {
    this.#read = remembering(source.read);
    this.venue = venue;
    this.language = language;
    this.#words = venue.trouble_words;
  }

  async loadWords() {
    this.#words = await this.#read(`words/${this.language.code}.json`);
  }

  /** The words for a key, with each `{name}` filled in. */
  say = (key, values = {}) => {
    const template = this.#words[key] ?? "";
    const text = template.replace(/\{(\w+)\}/g, (_, name) => {
      const value = values[name]?.toLocaleString(this.language.words_in) ?? "";
      return RIGHT_TO_LEFT.test(template + value) ? isolated(value) : value;
    });
    // A venue's file may lack a sentence, which is then borrowed from another language.
    return text && this.language.direction === "rtl" && !RIGHT_TO_LEFT.test(template) ? isolated(text) : text;
  };

  /** After this, `card` knows these items. */
  async load(numbers) {
    const missing = numbers.filter((number) => this.#has(number) && !this.#cards[number]);
    await Promise.all([...new Set(missing.map((number) => this.#partOf(number)))].map((part) => this.#loadPart(part)));
  }

  async allCards() {
    const parts = Math.ceil(this.venue.count / this.venue.part_size);
    await Promise.all(Array.from({ length: parts }, (_, part) => this.#loadPart(part)));
    return this.#cards;
  }

  /** A tag may be newer than this catalogue. Its item then has a card that says so. */
  card(number) {
    return this.#cards[number] ?? { number, id: `#${number}`, name: this.say("item.unknown"), unknown: true };
  }

  async story(number) {
    const [fields, ...stories] = await this.#read(`stories/${this.language.content}/${this.#partOf(number)}.json`);
    return recordOf(fields, stories[number % this.venue.part_size]);
  }

  plans() {
    return this.#read("plans.json");
  }

  /** A bare "2" or "B" needs a word before it. "Ground floor" does not. */
  named(kind, name) {
    return /^(-?\d+[a-z]?|[A-Z]\d*)$/.test(name ?? "") ? this.say(`place.${kind}`, { name }) : name;
  }

  #has(number) {
    return Number.isInteger(number) && number < this.venue.count;
  }

  #partOf(number) {
    return Math.floor(number / this.venue.part_size);
  }

  async #loadPart(part) {
    const [[fields, ...rows]] = await Promise.all([this.#read(`cards/${this.language.content}/${part}.json`), this.loadWords()]);
    rows.forEach((row, place) => {
      const card = recordOf(fields, row);
      const number = part * this.venue.part_size + place;
      this.#cards[number] ??= { language: this.language.content, ...card, number, room: this.named("room", card.room) };
    });
  }
}
