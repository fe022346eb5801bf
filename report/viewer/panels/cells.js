// Pieces that the tables share.

import { element } from "../util/dom.js";
import { changeKind, formatChange, formatShare, formatWeight } from "../util/format.js";
import { splitScope } from "../util/names.js";
/** @import { Amount } from "../data/amounts.js" */
/** @import { Profile } from "../data/profile.js" */

/**
 * @param {number} part
 * @param {number} whole
 * @param {Profile["unit"]} unit
 * @returns {HTMLElement} The weight and its share, over a bar.
 */
export function weightCell(part, whole, unit) {
  const cell = element("span", { class: "weight" });
  if (part === 0) return cell;
  cell.append(element("span", {}, formatWeight(part, unit)), " ", element("span", {}, formatShare(part, whole)));
  cell.style.setProperty("--share", `${(100 * part) / whole}%`);
  return cell;
}

/**
 * @param {Amount} amount
 * @param {Profile["unit"]} unit
 * @returns {HTMLElement}
 */
export function changeCell(amount, unit) {
  return element("span", { class: `change ${changeKind(amount)}` }, formatChange(amount, unit));
}

/**
 * @param {Profile} profile
 * @param {number} func
 * @returns {HTMLElement}
 */
export function nameCell({ functions }, func) {
  const [scope, own] = splitScope(functions.name[func]);
  return element(
    "span",
    { class: `name origin-${functions.origin[func]}`, title: functions.name[func] },
    element("span", { class: "scope clip" }, scope),
    element("span", { class: "clip" }, own),
  );
}
