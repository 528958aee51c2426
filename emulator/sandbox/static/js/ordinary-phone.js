// A visitor's own phone. It reads a tag's NDEF message, and opens its link if that leads to the guide.

import { byId, html, redraw } from "./dom.js";
import { icon } from "./icons.js";

const GUIDE = "/guide/";
const LATEST_ENDING = "tagtrail-latest-ending";

export class OrdinaryPhone {
  #api;
  #venue;
  #onchange;
  #onended;
  #hadStops = false;
  #latestEnding = 0;
  #next = [];
  #frame = byId("guide-screen");
  #built = null;

  /** The tags link to `venue.guide`. Here the app's own build of the guide stands in for that address. */
  constructor(api, venue, onchange, onended) {
    [this.#api, this.#venue, this.#onchange, this.#onended] = [api, venue, onchange, onended];
    this.#frame.addEventListener("load", () => this.#watchGuide());
    this.#invite();
  }

  /** The numbers of the guide's stops, and the ids of the items that it last recommended. */
  get visit() {
    try {
      const { stops } = JSON.parse(localStorage.getItem(this.#visitKey));
      return { stops, next: stops.length ? this.#next : [] };
    } catch {
      return { stops: [], next: [] }; // There is no visit, or storage is blocked.
    }
  }

  /** Builds the guide from what the tags hold now. Says whether that worked. */
  async publish() {
    const worked = await (this.#built = this.#api.post("publish"));
    if (!worked) this.#built = null;
    else if (this.#isOnGuide) this.#frame.contentWindow.location.reload();
    return Boolean(worked);
  }

  /** The app keeps the guide in memory, so after a restart the next tap has to build it again. */
  forgetBuild() {
    this.#built = null;
  }

  /** `ending` changes when the app ends every visit. This one then goes too, with the guide that the old tags gave. */
  followEnding(ending) {
    if (!ending || ending === this.#latestEnding) return;
    this.#latestEnding = ending;
    try {
      // A page that is opened later must end the visit once, and not again at each reload.
      if (localStorage.getItem(LATEST_ENDING) !== String(ending)) localStorage.removeItem(this.#visitKey);
      localStorage.setItem(LATEST_ENDING, ending);
    } catch {
      // Storage is blocked, so the visit goes with the guide's page.
    }
    this.#frame.contentWindow.location.replace("about:blank");
    this.forgetBuild();
    this.#invite();
    this.#followVisit();
  }

  /** Gives the inside of the tag, or null if the request failed. */
  async touch(tag) {
    const { inside } = (await this.#api.post("read", tag)) ?? {};
    if (!inside) return null;
    const { guide } = this.#venue;
    const [link] = inside.links;
    if (guide && link?.startsWith(`${guide}#`)) {
      if (!this.#built) this.#say("Building the guide…", "From what the tags hold now, for this page only.");
      if (await (this.#built ?? this.publish())) this.#open(link.slice(guide.length));
      else this.#say("The guide could not be built", "Touch a tag to try again.");
    } else {
      const advice = tag.item && !guide && "For tags that open the guide, give the venue an address with --guide.";
      if (link) this.#say("This tag opens another page", link, advice);
      else if (inside.texts.length) this.#say("This tag has no link", `It says “${inside.texts[0]}”.`, advice);
      else this.#say("Empty tag", "A phone finds nothing on it to open.");
    }
    return inside;
  }

  get #visitKey() {
    return `tagtrail-visit-${this.#venue.id}`;
  }

  #invite() {
    this.#say("Hold near a tag", "An ordinary phone needs no app. It opens the tag's link in its browser.");
  }

  #followVisit() {
    const hasStops = this.visit.stops.length > 0;
    if (this.#hadStops && !hasStops) this.#onended();
    this.#hadStops = hasStops;
    this.#onchange();
  }

  get #isOnGuide() {
    return this.#frame.contentWindow.location.pathname === GUIDE;
  }

  #open(hash) {
    byId("home-screen").hidden = true;
    this.#frame.hidden = false;
    this.#frame.contentWindow.location.replace(GUIDE + hash);
  }

  #say(title, ...lines) {
    byId("home-screen").hidden = false;
    this.#frame.hidden = true;
    redraw(byId("home-screen"), icon("waves"), html("h2", {}, title), lines.map((line) => line && html("p", {}, line)));
  }

  #watchGuide() {
    const page = this.#frame.contentDocument;
    if (!this.#isOnGuide) return;
    const look = () => {
      const list = page.querySelector(".from-here #next");
      if (list) this.#next = [...list.children].map((row) => row.dataset.item);
      this.#followVisit();
    };
    new MutationObserver(look).observe(page.body, { childList: true, subtree: true });
    look();
  }
}
