// The visit, kept on the phone, and shared by all the guide's tabs.

const VISIT_VERSION = 1;
export const IDLE_SECONDS = 3 * 3600;

export class StoredVisit {
  #key;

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

  setLanguage(language) {
    this.#save({ ...this.read(), language });
  }

  erase() {
    if (window.name.startsWith(this.#key)) window.name = "";
    try {
      localStorage.removeItem(this.#key);
    } catch {
      // Storage is blocked, so nothing was kept there.
    }
  }

  #load() {
    try {
      const inTab = window.name.startsWith(this.#key) && window.name.slice(this.#key.length);
      const visit = JSON.parse(inTab || localStorage.getItem(this.#key));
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
      if (window.name.startsWith(this.#key)) window.name = "";
    } catch {
      // Storage is blocked or full. The tab's name still outlasts a reload, and browsers hide it from other sites.
      window.name = this.#key + text;
    }
  }
}
