import { isNoise, presence } from "../data/amounts.js";
import { declaredAt, functionName, moduleName, originLabels } from "../data/profile.js";
import { element } from "../util/dom.js";
import { formatChange, formatShare, formatWeight } from "../util/format.js";
/** @import { Store } from "../data/store.js" */
/** @import { Box } from "./boxes.js" */

/**
 * @param {Store} store
 * @param {Box} box
 * @returns {[label: string, value: string, note: string][]}
 */
function boxFigures(store, box) {
  const { unit, base } = store.profile;
  const { amount, self } = box.content;
  /** @type {(label: string, part: number, whole: number) => [string, string, string]} */
  const figure = (label, part, whole) => [label, formatWeight(part, unit), formatShare(part, whole)];
  // Bottom-up, a box is the self weight of the function in the first row, or the part of it with these callers.
  const kind = box.parent && store.state.direction === "bottom-up" ? "Self" : "Total";
  const whole = store.whole();
  const figures = [figure(kind === "Self" && box.depth > 1 ? "Callee's self" : kind, amount.weight, whole)];
  if (kind === "Total" && box.parent) figures.push(figure("Self", self, whole));
  if (kind === "Self" && box.depth === 1)
    figures.push(figure("Total", store.byFunction().total.weight[box.func], whole));
  const of = kind === "Self" && box.depth > 1 ? "Of it" : kind;
  if (store.hasWaiting || store.hasReady)
    figures.push(figure(`${of} running`, amount.weight - amount.waiting - amount.ready, whole));
  if (store.hasReady) figures.push(figure(`${of} ready`, amount.ready, whole));
  if (store.hasWaiting) figures.push(figure(`${of} waiting`, amount.waiting, whole));
  if (store.state.finding > 0) figures.push(figure("Evidence", amount.evidence, whole));
  if (base) {
    const change = amount.weight - amount.base;
    const relative = (change < 0 ? "−" : "+") + formatShare(Math.abs(change), amount.base);
    figures.push(figure("Before", amount.base, store.weighed().total.base[0]));
    figures.push([
      "Change",
      formatChange(amount, unit),
      presence(amount) || (isNoise(amount) ? "within noise" : relative),
    ]);
  }
  return figures;
}

/**
 * @param {Store} store
 * @param {Box} box
 * @returns {HTMLElement[]}
 */
export function boxTooltip(store, box) {
  const { profile } = store;
  const { func } = box;
  const notes =
    func < 0
      ? [profile.measure]
      : [originLabels[profile.functions.origin[func]], moduleName(profile, func), declaredAt(profile, func)];
  if (box.content.inlined) notes.push("inlined");
  const cells = boxFigures(store, box).flatMap((figure) => figure.map((text) => element("span", {}, text)));
  return [
    element("strong", {}, functionName(profile, func)),
    element("div", { class: "muted" }, notes.filter(Boolean).join(" · ")),
    element("div", { class: "figures" }, ...cells),
  ];
}

/**
 * @param {Store} store
 * @param {Box} box
 * @returns {HTMLElement[]} One line, which screen readers also speak.
 */
export function boxStatus(store, box) {
  const figures = boxFigures(store, box).map(([label, value, note]) => `${label} ${value} (${note})`);
  return [
    element("strong", { class: "clip" }, functionName(store.profile, box.func)),
    element("span", { class: "clip" }, [...figures, `Depth ${box.depth}`].join(" · ")),
  ];
}
