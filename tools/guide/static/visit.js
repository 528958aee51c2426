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

  /** `stops` are item numbers, oldest first, with returns. A visit that was left idle is erased here. */
  read() {
    const { stops, usedAt, language } = this.#load();
    if (!stops.length || Math.abs(Date.now() - usedAt) < IDLE_SECONDS * 1000) return { stops, usedAt, language };
    this.#save({ stops: [], language });
    return { stops: [], language };
  }

  addStop(number) {
    const { stops, language } = this.read();
    if (stops[stops.length - 1] !== number) stops.push(number);
    this.#save({ stops, usedAt: Date.now(), language });
  }

  markUsed() {
    const visit = this.read();
    if (visit.stops.length) this.#save({ ...visit, usedAt: Date.now() });
  }

  /** The visitor's choice, and then the phone's. */
  wantedLanguages() {
    return [this.#load().language ?? [], navigator.languages].flat();
  }

  setLanguage(language) {
    this.#save({ ...this.read(), language });
  }

  erase() {
    this.#unstored &&= "{}";
    this.keepForReload();
    try {
      localStorage.removeItem(this.#key);
    } catch {
      // Storage is blocked, so nothing was kept there.
    }
  }

  /** Without storage, only the tab's present entry in the history outlasts a reload. */
  keepForReload() {
    if (this.#unstored) history.replaceState({ ...history.state, visit: this.#unstored }, "");
  }

  #load() {
    try {
      const visit = JSON.parse(this.#unstored ?? localStorage.getItem(this.#key));
      const isSound = visit.stops.every((stop) => Number.isInteger(stop) && stop >= 0) && typeof (visit.language ?? "") === "string";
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
