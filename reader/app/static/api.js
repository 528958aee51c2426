// Talks to the app, and notices when it stops answering.

const TIMEOUT_MS = 4000;
const RETRY_MS = 500;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Api {
  /** Gives further headers for each request. */
  headers = () => ({});
  /** Gets the app's error message for a request that it refused. */
  onrefusal = () => {};

  /** The answer, `{}` if there is nothing new, or null if the request failed. */
  async #request(path, options, timeoutMs) {
    try {
      const headers = { ...this.headers(), "Content-Type": "application/json" };
      const response = await fetch(`/api/${path}`, { ...options, headers, signal: AbortSignal.timeout(timeoutMs) });
      const answer = response.status === 204 ? {} : await response.json();
      if (response.ok) return answer;
      this.onrefusal(answer.error);
    } catch {
      // The app is down or frozen. A Feed says so.
    }
    return null;
  }

  get = (path) => this.#request(path, {}, TIMEOUT_MS);

  // An action may rightly take long, such as a tap that waits for another command to release the tags.
  post = (path, body = {}) => this.#request(path, { method: "POST", body: JSON.stringify(body) }, 30 * TIMEOUT_MS);

  /** Asks again until the app answers. */
  async getAtLast(path) {
    for (;;) {
      const answer = await this.get(path);
      if (answer) return answer;
      await pause(RETRY_MS);
    }
  }
}

/** Something that the app revises. Answers may arrive out of order, and only a newer one is passed on. */
export class Feed {
  latest = null;
  isDown = false;
  #api;
  #path;
  #listeners = [];

  constructor(api, path) {
    [this.#api, this.#path] = [api, path];
  }

  /** The listener gets the value and the one before it. It is also called when `isDown` changes. */
  listen(listener) {
    this.#listeners.push(listener);
  }

  offer(value) {
    if (value?.revision > (this.latest?.revision ?? 0)) this.#tell(value);
  }

  async refresh() {
    this.offer(await this.#api.get(`${this.#path}?seen=${this.latest?.revision ?? 0}`));
  }

  /** Resolves once there is a first value. Goes on asking, and takes a missing answer for an app that is down. */
  async follow(everyMs) {
    const setup = JSON.stringify(await this.#api.getAtLast("setup"));
    this.offer(await this.#api.getAtLast(this.#path));
    this.#keepAsking(everyMs, setup);
  }

  async #keepAsking(everyMs, setup) {
    for (;;) {
      await pause(everyMs);
      const seen = this.latest.revision;
      const value = await this.#api.get(`${this.#path}?seen=${seen}`);
      if (value && !(value.revision < seen)) {
        this.offer(value);
        continue;
      }
      this.isDown = true;
      this.#tell(this.latest);
      // The app that comes back may be showing another venue, or its clock may have gone back.
      if (JSON.stringify(await this.#api.getAtLast("setup")) !== setup) return location.reload();
      const fresh = await this.#api.getAtLast(this.#path);
      this.isDown = false;
      this.#tell(fresh);
    }
  }

  #tell(value) {
    const previous = this.latest;
    this.latest = value;
    for (const listener of this.#listeners) listener(value, previous);
  }
}
