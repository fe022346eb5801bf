// What is added up for a stack, a box or a function.

import { subtreeSums } from "./forest.js";

/**
 * @typedef {object} Amount
 * @property {number} weight
 * @property {number} waiting The part of the weight during which the thread was blocked.
 * @property {number} base The weight in the profile that a comparison is against.
 * @property {number} variance Of `weight - base`, from sampling.
 */

/** A change is real if it exceeds this many standard deviations of the sampling noise, as in model::Noise. */
const NOISE_DEVIATIONS = 3;

/**
 * @param {Amount} amount
 * @returns {boolean}
 */
export function isNoise(amount) {
  return Math.abs(amount.weight - amount.base) <= NOISE_DEVIATIONS * Math.sqrt(amount.variance);
}

/** A table of amounts, stored by column. */
export class Amounts {
  /**
   * @param {number} length
   * @param {boolean} weightOnly The other columns stay zero, as in most profiles, so they share one untouched array.
   */
  constructor(length, weightOnly) {
    const zeros = weightOnly ? new Float64Array(length) : null;
    this.weightOnly = weightOnly;
    /** @type {Float64Array} */ this.weight = new Float64Array(length);
    /** @type {Float64Array} */ this.waiting = zeros ?? new Float64Array(length);
    /** @type {Float64Array} */ this.base = zeros ?? new Float64Array(length);
    /** @type {Float64Array} */ this.variance = zeros ?? new Float64Array(length);
  }

  /**
   * @param {number} row
   * @returns {Amount}
   */
  at(row) {
    return { weight: this.weight[row], waiting: this.waiting[row], base: this.base[row], variance: this.variance[row] };
  }

  /**
   * @param {number} row
   * @param {Amounts} other
   * @param {number} otherRow
   */
  add(row, other, otherRow) {
    this.weight[row] += other.weight[otherRow];
    if (this.weightOnly) return;
    this.waiting[row] += other.waiting[otherRow];
    this.base[row] += other.base[otherRow];
    this.variance[row] += other.variance[otherRow];
  }

  /**
   * @param {number} length
   * @param {ArrayLike<number>} groupOf For each row, the row of the result to add it to; negative for none.
   * @returns {Amounts}
   */
  grouped(length, groupOf) {
    const groups = new Amounts(length, this.weightOnly);
    for (let row = 0; row < this.weight.length; row++) {
      if ((this.weight[row] > 0 || (!this.weightOnly && this.base[row] > 0)) && groupOf[row] >= 0)
        groups.add(groupOf[row], this, row);
    }
    return groups;
  }

  /**
   * @param {ArrayLike<number>} parent
   * @returns {Amounts} Each row with all that are below it in the tree.
   */
  inclusive(parent) {
    const sums = new Amounts(parent.length, this.weightOnly);
    sums.weight = subtreeSums(parent, this.weight);
    if (this.weightOnly) return sums;
    sums.waiting = subtreeSums(parent, this.waiting);
    sums.base = subtreeSums(parent, this.base);
    sums.variance = subtreeSums(parent, this.variance);
    return sums;
  }
}
