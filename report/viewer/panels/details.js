// Everything about the selected function.

import { presence } from "../data/amounts.js";
import { Origin, declaredAt, moduleName, originLabels } from "../data/profile.js";
import { neighbourCosts } from "../data/statistics.js";
import { button, byId, element, refill } from "../util/dom.js";
import { countOf } from "../util/format.js";
import { nameCell, weightCell } from "./cells.js";
import { showSource } from "./source_view.js";
/** @import { Amounts } from "../data/amounts.js" */
/** @import { Store } from "../data/store.js" */

const MOST_NEIGHBOURS = 100;

/**
 * @param {Store} store
 * @param {(func: number) => void} choose
 */
export function connectDetails(store, choose) {
  const { profile, state } = store;
  /** Until the reader chooses, the hottest function is described. */
  const subject = () => (state.selected >= 0 ? state.selected : hottestFunction(store));

  const show = () => {
    const func = subject();
    byId("details").hidden = func < 0;
    if (func < 0) return;
    const { name, fullName, origin } = profile.functions;
    const notes = [originLabels[origin[func]], moduleName(profile, func), declaredAt(profile, func)].filter(Boolean);
    const change = profile.base ? presence(store.byFunction().total.at(func)) : "";
    if (change) notes.unshift(change);
    byId("subject").replaceChildren(
      nameCell(profile, func),
      element("span", { class: "clip muted" }, notes.join(" · ")),
    );
    byId("full-name").textContent = fullName[func] || name[func];
    byId("focus").ariaPressed = String(state.focus === name[func]);
    if (state.detail === "source") return showSource(byId("source"), store, func);
    const { callers, callees } = neighbourCosts(store.weighed(), store.functionCount, func);
    // The focus cuts off the callers of its function, and only those.
    const uncut = state.focus === name[func] && neighbourCosts(store.withCallersOfFocus(), store.functionCount, func);
    const side = change === "gone" ? "base" : change === "new" ? "weight" : state.side;
    byId("calls").classList.toggle("before", side === "base");
    refill(byId("callers"), neighbourRows(store, uncut ? uncut.callers : callers, side, choose));
    refill(byId("callees"), neighbourRows(store, callees, side, choose));
  };
  store.watch(() => [state.selected, state.detail, state.side, store.weighed()], show);

  byId("focus").addEventListener("click", () => {
    const func = subject();
    const name = profile.functions.name[func];
    if (func >= 0) store.update({ focus: state.focus === name ? null : name, selected: func });
  });
}

/**
 * @param {Store} store
 * @returns {number} The user's function that weighs most with the library code that it calls, or else the one with the
 * most self weight; -1 if there is none.
 */
function hottestFunction(store) {
  const { origin } = store.profile.functions;
  const { tree, self } = store.weighed();
  const charged = new Int32Array(tree.parent.length).fill(-1);
  for (let node = 1; node < charged.length; node++)
    charged[node] = origin[tree.func[node]] === Origin.user ? tree.func[node] : charged[tree.parent[node]];
  const [users, any] = [self.grouped(store.functionCount, charged), store.byFunction().self].map(({ weight }) =>
    weight.reduce((best, value, func) => (value > (weight[best] ?? 0) ? func : best), -1),
  );
  return users >= 0 ? users : any;
}

/**
 * @param {Store} store
 * @param {Amounts} amounts
 * @param {"weight" | "base"} side
 * @param {(func: number) => void} choose
 * @returns {HTMLElement[]}
 */
function neighbourRows(store, amounts, side, choose) {
  const weight = amounts[side];
  const whole = store.weighed().total[side][0];
  const neighbours = [...weight.keys()].filter((func) => weight[func] > 0).sort((a, b) => weight[b] - weight[a]);
  const rows = neighbours.slice(0, MOST_NEIGHBOURS).map((func, index) => {
    const cells = [weightCell(weight[func], whole, store.profile.unit), nameCell(store.profile, func)];
    return button({ class: "row", "data-key": String(index) }, () => choose(func), ...cells);
  });
  const omitted = neighbours.length - rows.length;
  if (rows.length > 0 && omitted === 0) return rows;
  const note = omitted > 0 ? `${countOf(omitted, "lighter function")} not listed` : "None";
  return [...rows, element("p", { class: "note" }, note)];
}
