// The switches, and the list of filters in force.

import { formatMoment } from "../data/times.js";
import { button, byId, element } from "../util/dom.js";
import { countOf } from "../util/format.js";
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
 * @returns {string} The words on the switch that hides frames.
 */
export function frameChoiceLabel({ state }) {
  return state.frames === "user" ? "Your code" : "No inlined";
}

/**
 * @param {Store} store
 * @returns {{label: string, undo: Partial<State>}[]}
 */
export function activeFilters({ profile, state }) {
  const { range, threads, region, labels, activity, focus } = state;
  /** @type {{label: string, undo: Partial<State>}[]} */
  const filters = [];
  if (range) {
    const [start, end] = [range.start, range.end].map((time) => formatMoment(profile, time));
    filters.push({ label: `Range: ${start} to ${end}`, undo: { range: null, window: profile.span } });
  }
  if (threads) {
    const [first] = threads;
    const name = profile.threads.find(({ tid }) => tid === first)?.name ?? first;
    filters.push({
      label: threads.size === 1 ? `Thread: ${name}` : countOf(threads.size, "thread"),
      undo: { threads: null },
    });
  }
  if (region !== null) filters.push({ label: `Region: ${region}`, undo: { region: null } });
  if (state.outside) filters.push({ label: "Outside any region", undo: { outside: false } });
  for (const choice of labels) {
    const label = choice[1] === null ? `No ${choice[0]}` : choice.join("=");
    filters.push({ label, undo: { labels: labels.filter((other) => other !== choice) } });
  }
  if (activity !== "all") filters.push({ label: `Only ${activity}`, undo: { activity: "all" } });
  if (focus !== null) filters.push({ label: `Focus: ${focus}`, undo: { focus: null } });
  return filters;
}

/** @param {Store} store */
export function connectFilters(store) {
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
  store.watch(() => [store.weighed()], show);
}
