// Keeps the address in step with the view, so that Back and Forward are undo and redo.

/** Browsers refuse more than 100 changes of the address in ten seconds, and a drag or a held key makes more. */
const WINDOW_MILLISECONDS = 10_000;
const MOST_PROMPT_WRITES = 60;
const DELAY_MILLISECONDS = 400;

/** Moving about is no step of its own: Back would have to undo every arrow key. */
const PLACES = ["selected", "cursor"];

/** @returns {URLSearchParams} */
export function currentAddress() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * @param {URLSearchParams} address
 * @returns {string}
 */
function withoutPlaces(address) {
  return String(new URLSearchParams([...address].filter(([name]) => !PLACES.includes(name))));
}

export class History {
  #shown = currentAddress();
  /** @type {unknown} */
  #gesture;
  /** @type {number[]} */
  #writes = [];
  #isStep = false;
  #timer = 0;

  /** @param {(address: URLSearchParams) => void} show Called when the reader goes to another address. */
  constructor(show) {
    addEventListener("popstate", () => {
      this.#cancel();
      this.#gesture = undefined;
      show(currentAddress());
    });
  }

  /** @param {URLSearchParams} address The view that the present address has led to. */
  arrive(address) {
    this.#shown = address;
  }

  /**
   * @param {URLSearchParams} address
   * @param {unknown} [gesture]
   */
  record(address, gesture) {
    if (String(address) === String(this.#shown)) return;
    if (withoutPlaces(address) !== withoutPlaces(this.#shown)) {
      this.#isStep ||= gesture === undefined || gesture !== this.#gesture;
      this.#gesture = gesture;
    }
    this.#shown = address;
    this.#writes = this.#writes.filter((time) => time > performance.now() - WINDOW_MILLISECONDS);
    if (this.#writes.length < MOST_PROMPT_WRITES) return this.#write();
    this.#timer ||= setTimeout(() => this.#write(), DELAY_MILLISECONDS);
    document.head.ariaBusy = "true";
  }

  #write() {
    history[this.#isStep ? "pushState" : "replaceState"](null, "", `#${this.#shown}`);
    this.#writes.push(performance.now());
    this.#cancel();
  }

  #cancel() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#isStep = false;
    document.head.ariaBusy = null;
  }
}
