// The visit, kept on the phone, and shared by all the guide's tabs.

const VISIT_VERSION = 1;
export const IDLE_SECONDS = 3 * 3600;

export class StoredVisit {
  #key;
  /** Where storage is blocked or full, the visit as this tab knows it. */
  #unstored = history.state?.visit;

  constructor(venueId) {
    this.#key = `tagtrail-visit-${venueId}`;
  }

  /**
   * `stops` are item numbers, oldest first, with returns. `startedAt`, the time of the first, tells this visit from the one before.
   * A visit that was left idle is erased here, but for its language.
   */
  read() {
    const { stops, usedAt, startedAt = stops.length ? 0 : undefined, language, tour } = this.#load();
    if (!stops.length && !tour) return { stops, language };
    if (Math.abs(Date.now() - usedAt) < IDLE_SECONDS * 1000) return { stops, usedAt, startedAt, language, tour };
    this.#save({ stops: [], language });
    return { stops: [], language };
  }

  addStop(number) {
    const { stops } = this.read();
    this.#change({ stops: stops[stops.length - 1] === number ? stops : [...stops, number] });
  }

  markUsed() {
    if (this.read().usedAt) this.#change({});
  }

  /** A `language`, or a `tour`. */
  choose(choice) {
    this.#change(choice);
  }

  erase() {
    this.eraseUnstored();
    try {
      localStorage.removeItem(this.#key);
    } catch {
      // Storage is blocked, so nothing was kept there.
    }
  }

  eraseUnstored() {
    this.#unstored &&= "{}";
    this.keepForReload();
  }

  /** Without storage, only the tab's present entry in the history outlasts a reload. */
  keepForReload() {
    if (this.#unstored) history.replaceState({ ...history.state, visit: this.#unstored }, "");
  }

  #change(changes) {
    const visit = { ...this.read(), ...changes };
    const startedAt = visit.startedAt ?? (visit.stops.length ? Date.now() : undefined);
    const isUnderWay = visit.stops.length || visit.tour;
    this.#save(isUnderWay ? { ...visit, usedAt: Date.now(), startedAt } : { stops: [], language: visit.language });
  }

  #load() {
    try {
      const visit = JSON.parse(this.#unstored ?? localStorage.getItem(this.#key));
      const isText = (choice) => typeof (choice ?? "") === "string";
      const isSound = visit.stops.every((stop) => Number.isInteger(stop) && stop >= 0) && [visit.language, visit.tour].every(isText);
      if (visit.version === VISIT_VERSION && isSound) return visit;
    } catch {
      // There is no visit yet, or storage is blocked.
    }
    return { stops: [] };
  }

  #save(visit) {
    const text = JSON.stringify({ version: VISIT_VERSION, ...visit });
    try {
      localStorage.setItem(this.#key, text);
      this.#unstored = undefined;
    } catch {
      this.#unstored = text;
      this.keepForReload();
    }
  }
}
