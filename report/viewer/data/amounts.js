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
  /** @param {number} length */
  constructor(length) {
    /** @type {Float64Array} */ this.weight = new Float64Array(length);
    /** @type {Float64Array} */ this.waiting = new Float64Array(length);
    /** @type {Float64Array} */ this.base = new Float64Array(length);
    /** @type {Float64Array} */ this.variance = new Float64Array(length);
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
    const groups = new Amounts(length);
    for (let row = 0; row < this.weight.length; row++) {
      if (groupOf[row] >= 0 && (this.weight[row] || this.base[row])) groups.add(groupOf[row], this, row);
    }
    return groups;
  }

  /**
   * @param {ArrayLike<number>} parent
   * @returns {Amounts} Each row with all that are below it in the tree.
   */
  inclusive(parent) {
    const sums = new Amounts(0);
    sums.weight = subtreeSums(parent, this.weight);
    sums.waiting = subtreeSums(parent, this.waiting);
    sums.base = subtreeSums(parent, this.base);
    sums.variance = subtreeSums(parent, this.variance);
    return sums;
  }
}
