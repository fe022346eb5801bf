// Which samples the page shows.

import { Amounts } from "./amounts.js";
import { markSubtrees } from "./forest.js";
import { liveWeight } from "./lifetimes.js";
/** @import { Profile } from "./profile.js" */

/** @typedef {{start: number, end: number}} Span */
/** @typedef {"all" | "running" | "waiting"} Activity */

/**
 * @typedef {object} Selection
 * @property {Span | null} range Microseconds.
 * @property {Set<number> | null} threads
 * @property {number} region Includes the regions inside it. -1 selects everything.
 * @property {Activity} activity
 */

/**
 * A sample is taken at the end of the time that it stands for.
 * @param {Profile} profile
 * @param {number} sample
 * @returns {Span}
 */
export function sampleSpan({ samples, slice, unit }, sample) {
  const end = samples.time[sample] + slice;
  const length = unit === "nanoseconds" ? Math.max(slice, samples.weight[sample] / 1000) : slice;
  return { start: Math.max(0, end - length), end };
}

/**
 * @param {Profile} profile
 * @param {Selection} selection
 * @returns {(sample: number) => number} The selected weight of a sample. A long wait can be partly in the range.
 */
export function selectedWeight(profile, { range, threads, region, activity }) {
  const { samples, regions } = profile;
  const inRegion = markSubtrees(regions.parent, (node) => node === region);
  const wantedState = { all: -1, running: 0, waiting: 1 }[activity];
  const liveInRange = range && profile.lifetimes && liveWeight(profile, profile.lifetimes, range);
  return (sample) => {
    if (wantedState >= 0 && samples.waiting[sample] !== wantedState) return 0;
    if (threads && !threads.has(samples.thread[sample])) return 0;
    if (region >= 0 && !inRegion[samples.region[sample]]) return 0;
    const weight = samples.weight[sample];
    if (!range) return weight;
    if (liveInRange) return liveInRange(sample);
    if (!profile.threads[samples.thread[sample]].timed) return 0;
    if (!samples.waiting[sample]) {
      const middle = samples.time[sample] + profile.slice / 2;
      return middle >= range.start && middle < range.end ? weight : 0;
    }
    const { start, end } = sampleSpan(profile, sample);
    return Math.round((weight * Math.max(0, Math.min(end, range.end) - Math.max(start, range.start))) / (end - start));
  };
}

/**
 * @param {Profile} profile
 * @param {Selection} selection
 * @returns {Amounts} One row for each stack.
 */
export function weighStacks(profile, selection) {
  const { samples, base } = profile;
  const weightOf = selectedWeight(profile, selection);
  const amounts = new Amounts(profile.stacks.parent.length, !base && !samples.waiting.includes(1));
  for (let sample = 0; sample < samples.stack.length; sample++) {
    const stack = samples.stack[sample];
    const weight = weightOf(sample);
    amounts.weight[stack] += weight;
    if (samples.waiting[sample] === 1) amounts.waiting[stack] += weight;
    if (base) amounts.variance[stack] += weight * base.quantumAfter;
  }
  base?.stack.forEach((stack, sample) => {
    amounts.base[stack] += base.weight[sample];
    amounts.variance[stack] += base.weight[sample] * base.quantumBefore;
  });
  return amounts;
}
