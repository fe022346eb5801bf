// Everything about the selected function.

import { declaredAt, moduleName, originLabels } from "../data/profile.js";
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
    byId("subject").replaceChildren(nameCell(profile, func), element("span", { class: "muted" }, notes.join(" · ")));
    byId("full-name").textContent = fullName[func] || name[func];
    byId("focus").ariaPressed = String(state.focus === func);
    if (state.detail === "source") return showSource(byId("source"), store, func);
    const { callers, callees } = neighbourCosts(store.weighed(), store.functionCount, func);
    refill(byId("callers"), neighbourRows(store, callers, choose));
    refill(byId("callees"), neighbourRows(store, callees, choose));
  };
  store.watch(() => [state.selected, state.detail, store.weighed()], show);

  byId("focus").addEventListener("click", () => {
    const func = subject();
    store.update({ focus: state.focus === func ? -1 : func, selected: func });
  });
}

/**
 * @param {Store} store
 * @returns {number} The function with the most self weight, if possible one with source text; -1 if there is none.
 */
function hottestFunction(store) {
  const { functions, files } = store.profile;
  const { weight } = store.byFunction().self;
  const hasSource = files.map((file) => Object.keys(file.lines).length > 0);
  /** @type {(wanted: (func: number) => boolean) => number} */
  const hottest = (wanted) =>
    weight.reduce((best, value, func) => (value > (weight[best] ?? 0) && wanted(func) ? func : best), -1);
  const readable = hottest((func) => hasSource[functions.file[func]]);
  return readable >= 0 ? readable : hottest(() => true);
}

/**
 * @param {Store} store
 * @param {Amounts} amounts
 * @param {(func: number) => void} choose
 * @returns {HTMLElement[]}
 */
function neighbourRows(store, { weight }, choose) {
  const neighbours = [...weight.keys()].filter((func) => weight[func] > 0).sort((a, b) => weight[b] - weight[a]);
  const rows = neighbours.slice(0, MOST_NEIGHBOURS).map((func, index) => {
    const cells = [weightCell(weight[func], store.whole(), store.profile.unit), nameCell(store.profile, func)];
    return button({ class: "row", "data-key": String(index) }, () => choose(func), ...cells);
  });
  const omitted = neighbours.length - rows.length;
  if (rows.length > 0 && omitted === 0) return rows;
  const note = omitted > 0 ? `${countOf(omitted, "lighter function")} not listed` : "None";
  return [...rows, element("p", { class: "note" }, note)];
}
