// The page as a whole: its theme, the divider, and the keys that work everywhere.

import { byId, clamp, onDrag, onKeys } from "../util/dom.js";
import { activeFilters } from "./toolbar.js";
/** @import { Store } from "../data/store.js" */
/** @import { FlameGraph } from "../flame/flame_graph.js" */

/**
 * Follows the system's theme, until the reader switches.
 * @param {Store} store
 */
export function connectTheme(store) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  /** @type {(dark: boolean) => void} */
  const apply = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    store.update({ dark });
  };
  apply(system.matches);
  system.addEventListener("change", () => apply(system.matches));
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
 */
export function connectShortcuts(store, graph) {
  const { state } = store;
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  byId("show-help").addEventListener("click", () => help.showModal());
  help.addEventListener("keydown", (event) => event.stopPropagation());

  const stepBack = () => {
    if (!byId("zoom").hidden) graph.zoomTo(graph.root());
    else store.update(state.query ? { query: "" } : (activeFilters(store).at(-1)?.undo ?? {}));
  };
  onKeys(document.documentElement, {
    "/": () => byId("search").focus(),
    "?": () => help.showModal(),
    b: () => store.update({ direction: state.direction === "top-down" ? "bottom-up" : "top-down" }),
    u: () => store.update({ frames: state.frames === "user" ? "all" : "user" }),
    i: () => store.update({ frames: state.frames === "physical" ? "all" : "physical" }),
    c: () => store.update({ detail: state.detail === "source" ? "calls" : "source" }),
    f: () => byId("focus").click(),
    d: () => byId("theme").click(),
    g: () => byId("flame").focus(),
    t: () => byId("track").focus(),
    l: () => {
      store.update({ table: "functions" });
      byId("functions").focus();
    },
    Escape: stepBack,
  });
}
