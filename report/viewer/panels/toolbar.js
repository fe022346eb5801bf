// The switches, the search box and the list of filters in force.

import { wholeRun } from "../data/profile.js";
import { button, byId, element, onKeys } from "../util/dom.js";
import { countOf, formatMoment, formatShare, formatWeight } from "../util/format.js";
/** @import { State, Store } from "../data/store.js" */

/**
 * Each radio button is named after a field of the state, and `data-when="field=value"` shows an element for one value.
 * @param {Store} store
 */
export function connectSwitches(store) {
  /** @type {(field: string) => unknown} */
  const valueOf = (field) => store.state[/** @type {keyof State} */ (field)];
  for (const radio of document.querySelectorAll("input")) {
    if (radio.type !== "radio") continue;
    radio.addEventListener("change", () => store.update({ [radio.name]: radio.value }));
    store.watch(
      () => [valueOf(radio.name)],
      () => (radio.checked = valueOf(radio.name) === radio.value),
    );
  }
  for (const panel of document.querySelectorAll("[data-when]")) {
    const [field, value] = String(panel.getAttribute("data-when")).split("=");
    store.watch(
      () => [valueOf(field)],
      () => panel.toggleAttribute("hidden", valueOf(field) !== value),
    );
  }
}

/**
 * @param {Store} store
 * @param {(step: number) => void} visitMatch
 */
export function connectSearch(store, visitMatch) {
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  input.addEventListener("input", () => store.update({ query: input.value }));
  onKeys(input, {
    Enter: (event) => visitMatch(event.shiftKey ? -1 : 1),
    Escape: () => {
      store.update({ query: "" });
      byId("flame").focus();
    },
  });
  store.watch(
    () => [store.state.query, store.weighed()],
    () => {
      if (input.value !== store.state.query) input.value = store.state.query;
      byId("matched").textContent = describeMatches(store);
    },
  );
}

/**
 * @param {Store} store
 * @returns {string} A stack counts once, however many of its frames match.
 */
function describeMatches(store) {
  const matches = store.matches();
  const matched = store.matchedNodes();
  if (!matches || !matched) return "";
  const { self } = store.weighed();
  const { total } = store.byFunction();
  let weight = 0;
  for (let node = 0; node < matched.length; node++) weight += self.weight[node] * matched[node];
  const count = matches.filter((match, func) => match && total.weight[func] + total.base[func] > 0).length;
  if (count === 0) return "No match";
  const share = formatShare(weight, store.whole());
  return `${share} (${formatWeight(weight, store.profile.unit)}) in ${countOf(count, "function")}`;
}

/**
 * @param {Store} store
 * @returns {{label: string, undo: Partial<State>}[]}
 */
export function activeFilters({ profile, state }) {
  const { range, threads, region, focus } = state;
  const filters = [];
  if (range) {
    const [start, end] = [range.start, range.end].map((time) => formatMoment(time, (range.end - range.start) / 20));
    filters.push({ label: `Range: ${start} to ${end}`, undo: { range: null, window: wholeRun(profile) } });
  }
  if (threads) {
    const [first] = threads;
    const label = threads.size === 1 ? `Thread: ${profile.threads[first].name}` : countOf(threads.size, "thread");
    filters.push({ label, undo: { threads: null } });
  }
  if (region >= 0) filters.push({ label: `Region: ${profile.regions.name[region]}`, undo: { region: -1 } });
  if (focus >= 0) filters.push({ label: `Focus: ${profile.functions.name[focus]}`, undo: { focus: -1 } });
  return filters;
}

/** @param {Store} store */
export function connectFilters(store) {
  const { state } = store;
  const show = () => {
    const chips = activeFilters(store).map(({ label, undo }) => {
      const remove = () => {
        store.update(undo);
        byId("flame").focus();
      };
      return button({ class: "chip", title: `Remove ${label}` }, remove, element("span", { class: "clip" }, label));
    });
    byId("filters").replaceChildren(...chips);
  };
  store.watch(() => [state.range, state.threads, state.region, state.focus], show);
}
