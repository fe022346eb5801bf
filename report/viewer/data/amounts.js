// What is added up for a stack, a box or a function.

import { subtreeSums } from "./forest.js";

/**
 * @typedef {object} Amount
 * @property {number} weight
 * @property {number} waiting The part of the weight during which the thread was blocked.
 * @property {number} ready The part during which it could have run, but had no processor.
 * @property {number} evidence The part on which the chosen finding rests.
 * @property {number} base The weight in the profile that a comparison is against.
 * @property {number} variance Of `weight - base`, from sampling.
 */

/** @typedef {Exclude<keyof Amount, "weight">} Extra */

/** A change is real if it exceeds this many standard deviations of the sampling noise, as in model::Noise. */
const NOISE_DEVIATIONS = 3;

/**
 * @param {Amount} amount
 * @returns {boolean}
 */
export function isNoise(amount) {
  return Math.abs(amount.weight - amount.base) <= NOISE_DEVIATIONS * Math.sqrt(amount.variance);
}

/**
 * @param {Amount} total Of a function or a box in a comparison.
 * @returns {"new" | "gone" | ""}
 */
export function presence({ weight, base }) {
  if (weight > 0 === base > 0) return "";
  return base > 0 ? "gone" : "new";
}

/** A table of amounts, stored by column. */
export class Amounts {
  /**
   * @param {number} length
   * @param {Extra[]} extras The columns in use besides the weight. The others share one untouched array of zeros.
   */
  constructor(length, extras) {
    const zeros = new Float64Array(length);
    /** @type {(name: Extra) => Float64Array} */
    const column = (name) => (extras.includes(name) ? new Float64Array(length) : zeros);
    this.extras = extras;
    /** @type {(keyof Amount)[]} */
    this.used = ["weight", ...extras];
    /** @type {Float64Array} */
    this.weight = new Float64Array(length);
    this.waiting = column("waiting");
    this.ready = column("ready");
    this.evidence = column("evidence");
    this.base = column("base");
    this.variance = column("variance");
  }

  /**
   * @param {number} row
   * @returns {Amount}
   */
  at(row) {
    return {
      weight: this.weight[row],
      waiting: this.waiting[row],
      ready: this.ready[row],
      evidence: this.evidence[row],
      base: this.base[row],
      variance: this.variance[row],
    };
  }

  /**
   * @param {number[]} rows
   * @returns {Amount}
   */
  sum(rows) {
    const amount = { weight: 0, waiting: 0, ready: 0, evidence: 0, base: 0, variance: 0 };
    for (const name of this.used) {
      const column = this[name];
      amount[name] = rows.reduce((sum, row) => sum + column[row], 0);
    }
    return amount;
  }

  /**
   * @param {number} length
   * @param {Int32Array} groupOf For each row, the row of the result to add it to; negative for none.
   * @returns {Amounts}
   */
  grouped(length, groupOf) {
    const groups = new Amounts(length, this.extras);
    for (const name of this.used) {
      const [from, to] = [this[name], groups[name]];
      for (let row = 0; row < from.length; row++) {
        if (from[row] > 0 && groupOf[row] >= 0) to[groupOf[row]] += from[row];
      }
    }
    return groups;
  }

  /**
   * @param {ArrayLike<number>} parent
   * @returns {Amounts} Each row with all that are below it in the tree.
   */
  inclusive(parent) {
    const sums = new Amounts(parent.length, this.extras);
    for (const name of this.used) sums[name] = subtreeSums(parent, this[name]);
    return sums;
  }
}
