// The address after the `#`. A bare number is a tap. It is replaced at once by `item/<number>`, which only shows
// the item, so that Back, a reload or a shared link never counts as a visit.

const TAP = /^#(\d{1,5})$/;
const ROUTE = /^#(?:(item|way)\/(\d{1,5})|(search|visit))$/;

const addressOf = ({ view, number }) => (number === undefined ? `#${view}` : `#${view}/${number}`);

export class AddressNavigation {
  onchange = () => {};
  #onmove;

  /** `ontap` hears of each tap, the one that opened this tab too. `onmove` hears of any other new address. */
  constructor(ontap, onmove) {
    this.#onmove = onmove;
    const takeTap = (address) => {
      const digits = TAP.exec(address)?.[1];
      if (digits === undefined) return false;
      if (address === location.hash) history.replaceState(null, "", addressOf({ view: "item", number: Number(digits) }));
      ontap(Number(digits));
      return true;
    };
    takeTap(location.hash);
    window.addEventListener("hashchange", ({ newURL }) => takeTap(new URL(newURL).hash) || this.#moved());
  }

  get route() {
    const [, itemView, number, otherView] = ROUTE.exec(location.hash) ?? [];
    return itemView ? { view: itemView, number: Number(number) } : { view: otherView ?? "now" };
  }

  go(route) {
    history.pushState({ fromInside: true }, "", addressOf(route));
    this.#moved();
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
    this.#onmove();
  }

  #moved() {
    this.#onmove();
    this.onchange();
  }
}
