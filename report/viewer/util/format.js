import { isNoise } from "../data/amounts.js";
/** @import { Amount } from "../data/amounts.js" */
/** @import { Profile } from "../data/profile.js" */

const SCALES = {
  nanoseconds: { step: 1000, suffixes: [" ns", " µs", " ms", " s"] },
  bytes: { step: 1024, suffixes: [" B", " KiB", " MiB", " GiB", " TiB"] },
  count: { step: 1000, suffixes: ["", " k", " M", " G"] },
};

/**
 * @param {number} value
 * @param {Profile["unit"]} unit
 * @returns {string} Three significant digits.
 */
export function formatWeight(value, unit) {
  const { step, suffixes } = SCALES[unit];
  if (value === 0) return "0";
  let scale = 0;
  for (; value >= step - 0.5 && scale < suffixes.length - 1; scale++) value /= step;
  return value.toFixed(scale === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2) + suffixes[scale];
}

/**
 * @param {number} part
 * @param {number} whole
 * @returns {string}
 */
export function formatShare(part, whole) {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/**
 * @param {Amount} amount
 * @param {Profile["unit"]} unit
 * @returns {string} Such as "+12.0 ms", or "~ +1.00 ms" within sampling noise.
 */
export function formatChange(amount, unit) {
  const change = amount.weight - amount.base;
  if (change === 0) return "0";
  return `${isNoise(amount) ? "~ " : ""}${change > 0 ? "+" : "−"}${formatWeight(Math.abs(change), unit)}`;
}

/**
 * @param {Amount} amount
 * @returns {"noise" | "grew" | "shrank"}
 */
export function changeKind(amount) {
  if (isNoise(amount)) return "noise";
  return amount.weight > amount.base ? "grew" : "shrank";
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export function countOf(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
