// Turns the page's data elements into profiles. Each is read when one of its metrics is first shown.

import { unpack } from "./unpack.js";
/** @import { Profile } from "./profile.js" */

/**
 * @typedef {object} Command The profrt-report line that made the page, without its metric and its range of time.
 * @property {string[]} words
 * @property {[name: string, value?: string][]} options
 */

/**
 * @typedef {object} Contents
 * @property {string} first The metric to show unless the address names another.
 * @property {{name: string, measure: string, profile: number}[]} metrics
 * @property {Command | null} command
 */

/**
 * @param {Record<string, string> | null} table
 * @param {Int32ArrayConstructor | Float64ArrayConstructor} Kind
 * @returns {Record<string, Int32Array | Float64Array> | null}
 */
function unpackTable(table, Kind) {
  /** @type {(text: string) => Int32Array | Float64Array} */
  const column = (text) => (Kind === Int32Array ? unpack(text, Int32Array) : unpack(text, Float64Array));
  return table && Object.fromEntries(Object.entries(table).map(([name, text]) => [name, column(text)]));
}

export class Run {
  /** @type {Map<number, Profile & {metrics: Record<string, Profile & {weight: string}>}>} */
  #profiles = new Map();
  #textOf;

  /** @param {(id: string) => string} textOf The text of a data element. */
  constructor(textOf) {
    this.#textOf = textOf;
    /** @type {Contents} */
    this.contents = JSON.parse(textOf("contents"));
  }

  /**
   * @param {string | null} wanted
   * @returns {string} That metric, or the first if the run lacks it.
   */
  metricOrFirst(wanted) {
    return this.contents.metrics.find(({ name }) => name === wanted)?.name ?? this.contents.first;
  }

  /**
   * @param {string} metric
   * @returns {Profile}
   */
  profile(metric) {
    const index = this.contents.metrics.find(({ name }) => name === metric)?.profile ?? 0;
    const shared = this.#profiles.get(index) ?? this.#read(index);
    this.#profiles.set(index, shared);
    const { weight, measure, unit, summary } = shared.metrics[metric];
    const samples = { ...shared.samples, weight: unpack(weight, Float64Array) };
    return { ...shared, metric, measure, unit, summary, samples, command: this.contents.command };
  }

  /** @param {number} index */
  #read(index) {
    const data = JSON.parse(this.#textOf(`profile-${index}`));
    const { slice, ...samples } = data.samples;
    const { base } = data;
    return {
      ...data,
      origin: data.origin === null ? null : BigInt(data.origin),
      frames: unpackTable(data.frames, Int32Array),
      stacks: unpackTable(data.stacks, Int32Array),
      samples: { ...unpackTable(samples, Int32Array), slice: unpack(slice, Float64Array) },
      heap: unpackTable(data.heap, Float64Array),
      lifetimes: unpackTable(data.lifetimes, Float64Array),
      base: base && { ...base, stack: unpack(base.stack, Int32Array), weight: unpack(base.weight, Float64Array) },
    };
  }
}
