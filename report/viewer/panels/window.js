// The page as a whole: its theme, the divider, and the keys that work everywhere.

import { byId, clamp, onDrag, onKeys } from "../util/dom.js";
import { activeFilters } from "./toolbar.js";
/** @import { Store } from "../data/store.js" */
/** @import { FlameGraph } from "../flame/flame_graph.js" */

/**
 * Follows the system's theme, until the reader switches.
 * @param {Store} store
 * @param {AbortSignal} signal
 */
export function connectTheme(store, signal) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  /** @type {(dark: boolean) => void} */
  const apply = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    store.update({ dark });
  };
  apply(store.state.dark);
  system.addEventListener("change", () => apply(system.matches), { signal });
  byId("theme").addEventListener("click", () => apply(!store.state.dark));
}

export function connectDivider() {
  const divider = byId("divider");
  const lower = byId("lower");
  /** @type {(height: number) => void} */
  const resize = (height) => {
    lower.style.height = `${clamp(height, 0, innerHeight - 220)}px`;
    divider.ariaValueNow = String(Math.round((100 * lower.offsetHeight) / innerHeight));
  };
  onDrag(divider, (_, now) => resize(innerHeight - now.clientY));
  onKeys(divider, {
    ArrowUp: () => resize(lower.offsetHeight + 40),
    ArrowDown: () => resize(lower.offsetHeight - 40),
  });
}

/**
 * @param {Store} store
 * @param {FlameGraph} graph
 * @param {AbortSignal} signal
 */
export function connectShortcuts(store, graph, signal) {
  const { state } = store;
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  byId("show-help").addEventListener("click", () => help.showModal());
  for (const dialog of document.querySelectorAll("dialog"))
    dialog.addEventListener("keydown", (event) => event.stopPropagation());

  const stepBack = () => {
    if (!byId("zoom").hidden) graph.zoomTo(graph.root());
    else if (state.query) store.update({ query: "" });
    else store.update(state.finding ? { finding: 0 } : (activeFilters(store).at(-1)?.undo ?? {}));
  };
  const nextMetric = () => {
    const metrics = /** @type {HTMLSelectElement} */ (byId("metric"));
    metrics.selectedIndex = (metrics.selectedIndex + 1) % metrics.length;
    metrics.dispatchEvent(new Event("change"));
  };
  /** @type {(table: "regions" | "labels") => void} */
  const goToTable = (table) => {
    if (byId(`${table}-tab`).hidden) return;
    store.update({ table });
    byId(table).querySelector("button")?.focus();
  };
  const keys = {
    "/": () => byId("search").focus(),
    "?": () => help.showModal(),
    b: () => store.update({ direction: state.direction === "top-down" ? "bottom-up" : "top-down" }),
    u: () => store.update({ frames: state.frames === "user" ? "all" : "user" }),
    i: () => store.update({ frames: state.frames === "physical" ? "all" : "physical" }),
    c: () => store.update({ detail: state.detail === "source" ? "calls" : "source" }),
    f: () => byId("focus").click(),
    d: () => byId("theme").click(),
    y: () => byId("copy").click(),
    m: nextMetric,
    w: () => byId("findings").querySelector("button")?.focus(),
    g: () => byId("flame").focus(),
    t: () => byId("track").focus(),
    r: () => goToTable("regions"),
    k: () => goToTable("labels"),
    l: () => {
      store.update({ table: "functions" });
      byId("functions").focus();
    },
    Escape: stepBack,
  };
  onKeys(document.documentElement, keys, signal);
}
