// Keeps a tab on the host's edition of the guide, or sends it on when the guide has moved or gone.

import { afterNextFrame } from "../../../reader/screens/static/js/dom.js";
import { Copy } from "./copy.js";
import { GONE, hostsEdition } from "./host.js";
import { hasWorker } from "./store.js";

const BUSY_CHECK_MS = 500;

/**
 * @typedef {object} Tab What this needs of the page.
 * @property {() => string} language
 * @property {() => boolean} isBusy A reload would interrupt the visitor.
 * @property {() => boolean} lacksList
 * @property {() => object} stateToCarry What a reload must not wipe.
 * @property {(saved: string | undefined) => unknown} onDownloaded
 * @property {() => void} onChanged Other tabs should look too.
 */

export class Editions {
  #guide;
  #store;
  #copy;
  #tab;
  /** If the reload that led here was in vain, another would be too. */
  #reloadedFor;
  #awaitingReload = "";
  #cameFromStore = hasWorker();

  /**
   * @param {import("./parts.js").Guide} guide
   * @param {import("./files.js").GuideFiles} files
   * @param {import("./store.js").Store} store
   * @param {Tab} tab
   */
  constructor(guide, files, store, tab) {
    this.#guide = guide;
    this.#store = store;
    this.#copy = new Copy(guide, files, store);
    this.#tab = tab;
    this.#reloadedFor = history.state?.reloadedFor;
  }

  /**
   * Asks the host, and then changes edition or goes on with the download.
   * @param {number | null} tapped The item of the tap that led to this, which counts again if the guide has moved.
   */
  async check(tapped = null, isNewVisit = false) {
    await afterNextFrame();
    const { edition } = this.#guide;
    const atHost = await hostsEdition(isNewVisit && this.#cameFromStore);
    if (atHost === GONE) return this.#leave(tapped);
    // With no connection, another tab may still have taken a newer one.
    const latest = atHost ?? ((hasWorker() && (await this.#store.page())?.edition) || edition);
    if (latest !== edition && (await this.#copy.take(latest, this.#tab.language(), this.#tab.lacksList()))) {
      if (latest === this.#reloadedFor || latest === this.#awaitingReload) return;
      if (atHost) this.#tab.onChanged();
      this.#awaitingReload = latest;
      setInterval(() => this.reloadIfDue(), BUSY_CHECK_MS);
      return this.reloadIfDue();
    }
    await this.#tab.onDownloaded(await this.#copy.download(this.#tab.language(), atHost ?? ""));
  }

  /** A recording or a search is not cut short, except by a tap. */
  reloadIfDue(isTap = false) {
    if (this.#awaitingReload && (isTap || !this.#tab.isBusy())) this.#reload(this.#awaitingReload, location.hash);
  }

  /** @param {number | null} tapped */
  async #leave(tapped) {
    await this.#store.erase();
    if (this.#reloadedFor === GONE) return;
    this.#tab.onChanged();
    this.#reload(GONE, tapped === null ? location.hash : `#${tapped}`);
  }

  /**
   * @param {string} reloadedFor
   * @param {string} hash
   */
  #reload(reloadedFor, hash) {
    this.#awaitingReload = "";
    this.#reloadedFor = reloadedFor;
    history.replaceState({ ...history.state, ...this.#tab.stateToCarry(), reloadedFor }, "", hash || null);
    location.reload();
  }
}
