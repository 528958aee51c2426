// The venue's words, items and plans in one language. content.py describes the files.

const RIGHT_TO_LEFT = /[\u0590-\u08ff]/;

/** The two marks keep text of one direction whole inside a sentence of the other. */
const isolated = (text) => `\u2068${text}\u2069`;

/** A bare "2" or "B" needs a word before it. "Ground floor" does not. */
export const isBareName = (name) => /^(-?\d+[a-z]?|[A-Z]\d*|[IVX]+)$/.test(name ?? "");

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

export class Catalogue {
  #source;
  #read;
  #words;
  #cards = new Map();

  /** served-files.js says what a source is. */
  constructor(source, venue, language) {
    this.#source = source;
    this.#read = remembering((name) => source.read(name));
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
      const value = this.#written(values[name] ?? "");
      return RIGHT_TO_LEFT.test(template + value) ? isolated(value) : value;
    });
    // A venue's file may lack a sentence, which is then borrowed from another language.
    return text && this.language.direction === "rtl" && !RIGHT_TO_LEFT.test(template) ? isolated(text) : text;
  };

  /** The venue's welcome text in this language, and its link. */
  get welcome() {
    return this.#words.welcome ?? {};
  }

  /** After this, `card` knows these items, as far as they could be fetched. */
  async load(numbers) {
    const wanted = [...new Set(numbers)].filter((number) => this.#has(number) && !this.#cards.has(number));
    await Promise.allSettled(wanted.map(async (number) => {
      const [record] = await Promise.all([this.#source.card(number, this.language.content), this.loadWords()]);
      this.#keep(number, record);
    }));
  }

  /** A card is `unknown` if its tag is newer than this catalogue, and also `missing` if it has not arrived. */
  card(number) {
    const missing = this.#has(number);
    return this.#cards.get(number) ?? { number, id: `#${number}`, name: this.say(missing ? "item.missing" : "item.unknown"), unknown: true, missing };
  }

  /** The cards of all that is on show, place by place, each with its `otherNames`, and whether none is missing. */
  async onShow() {
    const { content } = this.language;
    const [names, records] = await Promise.all([this.#read("names.json").catch(() => null), this.#source.allCards(content).catch(() => [])]);
    const all = records.flatMap((record, number) => (record ? Object.assign(this.#keep(number, record), { otherNames: names?.items[number] }) : []));
    const ranks = new Map(names?.rooms[content].map((room, rank) => [this.named("room", room), rank]));
    const rankOf = (card) => (card.room && ranks.get(card.room)) ?? ranks.size;
    const cards = all.filter((card) => !card.away).sort((a, b) => a.level - b.level || rankOf(a) - rankOf(b));
    return { cards, isWhole: all.length === this.venue.count };
  }

  story(number) {
    return this.#source.story(number, this.language.content);
  }

  /** Whether a plan helps to find this item. The venue's own picture does even if the item is not marked on it. */
  hasPlan(card) {
    return Boolean(card.spot || this.venue.floors[card.level]?.pictured);
  }

  async plan(card) {
    return (await this.#read("plans.json"))[card.level];
  }

  named(kind, name) {
    return isBareName(name) ? this.say(`place.${kind}`, { name }) : name;
  }

  /** Loading a language's way with numbers is slow, and small whole ones don't need it. */
  #written(value) {
    return Number.isInteger(value) && value < 1000 ? String(value) : value.toLocaleString(this.language.words_in);
  }

  #has(number) {
    return Number.isInteger(number) && number < this.venue.count;
  }

  #keep(number, { name, room, ...record }) {
    const { content } = this.language;
    const level = record.away ? undefined : (record.level ?? 0);
    const floor = this.named("floor", this.venue.floors[level]?.names[content]);
    const card = { id: `#${number}`, language: content, ...record, number, level, floor, room: this.named("room", room) };
    if (!this.#cards.has(number)) this.#cards.set(number, { ...card, name: name ?? this.say("item.nameless") });
    return this.#cards.get(number);
  }
}
