// Moving through the guide by its address. A tap's address is replaced at once by `item/<number>`, which only
// shows the item, so that Back, a reload or a shared link never counts as a visit.

import { addressOf, routeOf, tappedNumber } from "./address.js";

export class AddressNavigation {
  onchange = () => {};
  #listener;

  /** The listener hears of each `tap`, of each `badLink`, and of every `move` to a new address. */
  constructor(listener) {
    this.#listener = listener;
  }

  /** Takes the address that opened this tab, and each later one. */
  start() {
    this.#take(location.hash);
    window.addEventListener("hashchange", ({ newURL }) => this.#take(new URL(newURL).hash) || this.onchange());
  }

  get route() {
    return routeOf(location.hash) ?? { view: "now" };
  }

  go(route) {
    history.pushState({ fromInside: true }, "", addressOf(route));
    this.#listener.move();
    this.onchange();
  }

  back() {
    if (history.state?.fromInside) return history.back();
    this.reset();
    this.onchange();
  }

  /** The tap has set the address already. */
  arrive() {}

  reset() {
    history.replaceState(null, "", addressOf({ view: "now" }));
    this.#listener.move();
  }

  /** Says whether it was a tap. */
  #take(address) {
    const number = tappedNumber(address);
    // A quick second tap has changed the address again.
    const isLatest = address === location.hash;
    if (number !== null) {
      this.#listener.tap(number);
      if (isLatest) history.replaceState(null, "", addressOf({ view: "item", number }));
    } else if (!routeOf(address) && isLatest) {
      // The last stop's page would pass for that of the tag in hand.
      history.replaceState(null, "", addressOf({ view: "welcome" }));
      this.#listener.badLink();
    }
    this.#listener.move();
    return number !== null;
  }
}
