// The tables of regions and of labels. Choosing a row keeps only its samples.

import { Preorder } from "../data/forest.js";
import { labelCosts, regionCosts } from "../data/statistics.js";
import { button, byId, element, refill } from "../util/dom.js";
import { countOf } from "../util/format.js";
import { weightCell } from "./cells.js";
/** @import { State, Store } from "../data/store.js" */

const MOST_REGIONS = 1000;
const MOST_VALUES = 200;
const DEEPEST_INDENT = 16;

/**
 * @param {Store} store
 * @param {{key: string, isChosen: boolean, change: Partial<State>}} choice
 * @param {number[]} weights
 * @param {number} all
 * @param {HTMLElement} name
 * @returns {HTMLElement}
 */
function choiceRow(store, { key, isChosen, change }, weights, all, name) {
  return button(
    { class: "row", "data-key": key, "aria-pressed": String(isChosen) },
    () => store.update(change),
    ...weights.map((weight) => weightCell(weight, all, store.profile.unit)),
    name,
  );
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {HTMLElement[]}
 */
function omitted(count, noun) {
  return count > 0 ? [element("p", { class: "note" }, `${countOf(count, `lighter ${noun}`)} not listed`)] : [];
}

/**
 * Lists the regions as they nest.
 * @param {Store} store
 */
export function connectRegionTable(store) {
  const { profile, state } = store;
  const { parent, name } = profile.regions;
  const { nodes } = new Preorder(parent);
  const depth = new Int32Array(parent.length);
  parent.forEach((outer, region) => (depth[region] = outer < 0 ? 0 : depth[outer] + 1));

  const show = () => {
    if (state.table !== "regions") return;
    const { self, total, outside, all } = regionCosts(store);
    const present = [...nodes].filter((region) => total[region] > 0);
    const heaviest = new Set([...present].sort((a, b) => total[b] - total[a]).slice(0, MOST_REGIONS));
    const rows = present
      .filter((region) => heaviest.has(region))
      .map((region) => {
        const label = element("span", { class: "clip" }, name[region]);
        label.style.paddingLeft = `${8 + 16 * Math.min(depth[region], DEEPEST_INDENT)}px`;
        const isChosen = name[region] === state.region;
        const change = { region: isChosen ? null : name[region], outside: false };
        return choiceRow(store, { key: String(region), isChosen, change }, [self[region], total[region]], all, label);
      });
    if (outside > 0) {
      const choice = { key: "outside", isChosen: state.outside, change: { region: null, outside: !state.outside } };
      rows.push(
        choiceRow(store, choice, [outside, outside], all, element("i", { class: "clip" }, "Outside any region")),
      );
    }
    refill(byId("region-rows"), [...rows, ...omitted(present.length - heaviest.size, "region")]);
  };
  store.watch(() => [store.weighed(), state.table], show);
}

/**
 * Lists the values of each key, the heaviest first.
 * @param {Store} store
 */
export function connectLabelTable(store) {
  const { profile, state } = store;
  /** @type {(key: string, index: number) => HTMLElement[]} */
  const rowsOfKey = (key, index) => {
    const { values, all } = labelCosts(store, key);
    const present = [...values].filter(([value, weight]) => value !== null && weight > 0).sort((a, b) => b[1] - a[1]);
    const listed = present.slice(0, MOST_VALUES);
    if (values.get(null)) listed.push([null, values.get(null) ?? 0]);
    const others = state.labels.filter((choice) => choice[0] !== key);
    const rows = listed.map(([value, weight], row) => {
      const isChosen = state.labels.some((choice) => choice[0] === key && choice[1] === value);
      /** @type {Partial<State>} */
      const change = { labels: isChosen ? others : [...others, [key, value]] };
      const name =
        value === null
          ? element("i", { class: "clip" }, `No ${key}`)
          : element("span", { class: "clip" }, `${key}=${value}`);
      return choiceRow(store, { key: `${index}-${row}`, isChosen, change }, [weight], all, name);
    });
    return [
      element("div", { role: "group", "aria-label": key }, ...rows, ...omitted(present.length - MOST_VALUES, "value")),
    ];
  };
  store.watch(
    () => [store.weighed(), state.table],
    () =>
      state.table === "labels" &&
      refill(byId("label-rows"), [...new Set(profile.labels.key)].sort().flatMap(rowsOfKey)),
  );
}
