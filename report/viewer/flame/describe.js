import { isNoise } from "../data/amounts.js";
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
  const figures = [figure("Total", amount.weight, store.whole())];
  if (box.parent && store.state.direction === "top-down") figures.push(figure("Self", self, store.whole()));
  if (store.hasWaiting) {
    figures.push(figure("Running", amount.weight - amount.waiting, store.whole()));
    figures.push(figure("Waiting", amount.waiting, store.whole()));
  }
  if (base) {
    const change = amount.weight - amount.base;
    const relative = amount.base > 0 ? (change < 0 ? "−" : "+") + formatShare(Math.abs(change), amount.base) : "new";
    figures.push(figure("Base", amount.base, store.weighed().total.base[0]));
    figures.push(["Change", formatChange(amount, unit), isNoise(amount) ? "within noise" : relative]);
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
    element("span", {}, [...figures, `Depth ${box.depth}`].join(" · ")),
  ];
}
