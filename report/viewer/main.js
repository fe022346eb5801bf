import { readAddress, writeAddress } from "./data/address.js";
import { Run } from "./data/load.js";
import { Store } from "./data/store.js";
import { History, currentAddress } from "./panels/history.js";
import { byId } from "./util/dom.js";
import { connectViews } from "./views.js";

/** Shows one metric of the run at a time. Each gets a fresh copy of the page's controls. */
class Page {
  #run = new Run((id) => byId(id).textContent ?? "");
  #history = new History((address) => this.#history.arrive(this.#show(address)));
  /** @type {{store: Store, listeners: AbortController} | null} */
  #shown = null;

  open() {
    this.#history.arrive(this.#show(currentAddress()));
    byId("flame").focus();
  }

  /**
   * @param {URLSearchParams} address
   * @returns {URLSearchParams} The view that came of it.
   */
  #show(address) {
    const metric = this.#run.metricOrFirst(address.get("metric"));
    let store = this.#shown?.store;
    if (store?.profile.metric === metric) {
      store.afterUpdate = () => {};
      readAddress(store, address);
      store.update({});
    } else {
      store = this.#mount(metric, address);
    }
    store.afterUpdate = (gesture) => this.#history.record(this.#addressOf(store), gesture);
    return this.#addressOf(store);
  }

  /**
   * @param {string} metric
   * @param {URLSearchParams} address
   * @returns {Store}
   */
  #mount(metric, address) {
    const dark = this.#shown?.store.state.dark ?? matchMedia("(prefers-color-scheme: dark)").matches;
    const focused = document.activeElement?.id;
    const lowerHeight = document.getElementById("lower")?.style.height ?? "";
    this.#shown?.store.close();
    this.#shown?.listeners.abort();
    byId("view").replaceChildren(/** @type {HTMLTemplateElement} */ (byId("controls")).content.cloneNode(true));
    byId("lower").style.height = lowerHeight;

    const store = new Store(this.#run.profile(metric), dark);
    this.#shown = { store, listeners: new AbortController() };
    readAddress(store, address);
    connectViews(store, {
      metrics: this.#run.contents.metrics,
      signal: this.#shown.listeners.signal,
      switchTo: (other) => {
        const next = this.#addressOf(store);
        next.set("metric", other);
        next.delete("finding");
        this.#history.record(this.#show(next));
      },
    });
    if (focused) document.getElementById(focused)?.focus();
    return store;
  }

  /**
   * @param {Store} store
   * @returns {URLSearchParams}
   */
  #addressOf(store) {
    const { metric } = store.profile;
    return new URLSearchParams([
      ...(metric === this.#run.contents.first ? [] : [["metric", metric]]),
      ...writeAddress(store),
    ]);
  }
}

new Page().open();
