import { Preorder } from "../data/forest.js";
import { regionCosts } from "../data/statistics.js";
import { button, byId, element, refill } from "../util/dom.js";
import { countOf } from "../util/format.js";
import { weightCell } from "./cells.js";
/** @import { Store } from "../data/store.js" */

const MOST_REGIONS = 1000;
const DEEPEST_INDENT = 16;

/**
 * Lists the regions as they nest. Choosing one keeps only its samples.
 * @param {Store} store
 */
export function connectRegionTable(store) {
  const { profile, state } = store;
  const { parent, name } = profile.regions;
  const { nodes } = new Preorder(parent);
  const depth = new Int32Array(parent.length);
  parent.forEach((outer, region) => (depth[region] = outer < 0 ? 0 : depth[outer] + 1));

  const show = () => {
    const { self, total, all } = regionCosts(profile, state, store.tree());
    const present = [...nodes].filter((region) => total[region] > 0);
    const heaviest = new Set([...present].sort((a, b) => total[b] - total[a]).slice(0, MOST_REGIONS));
    /** @type {HTMLElement[]} */
    const rows = present
      .filter((region) => heaviest.has(region))
      .map((region) => {
        const label = element("span", { class: "clip" }, name[region]);
        label.style.paddingLeft = `${8 + 16 * Math.min(depth[region], DEEPEST_INDENT)}px`;
        const chosen = region === state.region;
        return button(
          { class: "row", "data-key": String(region), "aria-pressed": String(chosen) },
          () => store.update({ region: chosen ? -1 : region }),
          weightCell(self[region], all, profile.unit),
          weightCell(total[region], all, profile.unit),
          label,
        );
      });
    const omitted = present.length - heaviest.size;
    if (omitted > 0) rows.push(element("p", { class: "note" }, `${countOf(omitted, "lighter region")} not listed`));
    refill(byId("region-rows"), rows);
  };
  store.watch(() => [store.weighed()], show);
}
