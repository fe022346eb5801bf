// Which samples the page shows. Each rule is that of the option that command.js gives for it.

import { Amounts } from "./amounts.js";
import { markSubtrees } from "./forest.js";
import { heapWeight } from "./lifetimes.js";
import { ThreadState } from "./profile.js";
/** @import { Extra } from "./amounts.js" */
/** @import { Profile, Span } from "./profile.js" */

/** @typedef {[key: string, value: string | null]} LabelChoice Null selects the samples that lack the key. */

/**
 * @typedef {object} Selection
 * @property {Span | null} range
 * @property {Set<number> | null} threads Their ids.
 * @property {string | null} region A name. The regions inside it count too.
 * @property {boolean} outside Only what is in no region.
 * @property {LabelChoice[]} labels
 * @property {"all" | keyof ThreadState} activity
 */

/**
 * A sample is taken at the end of the time that it stands for.
 * @param {Profile} profile
 * @param {number} sample
 * @returns {Span}
 */
export function sampleSpan({ samples, slice, unit }, sample) {
  const end = (samples.slice[sample] + 1) * slice;
  const length = unit === "nanoseconds" ? Math.max(slice, samples.weight[sample]) : slice;
  return { start: Math.max(0, end - length), end };
}

/**
 * @param {Profile["labels"]} labels
 * @param {string} key
 * @returns {(string | null)[]} The key's value in each set of labels.
 */
export function labelValues(labels, key) {
  /** @type {(string | null)[]} */
  const values = [];
  labels.parent.forEach((parent, set) =>
    values.push(labels.key[set] === key ? labels.value[set] : (values[parent] ?? null)),
  );
  return values;
}

/**
 * @param {Profile} profile
 * @param {Span | null} range
 * @returns {(sample: number) => number} A long wait can be partly in the range.
 */
function weightInRange(profile, range) {
  const { samples, slice, span } = profile;
  if (!range) return (sample) => samples.weight[sample];
  if (profile.lifetimes) return heapWeight(profile, profile.lifetimes, range);
  // The page's own ends may lie inside a slice.
  const from = range.start > span.start ? range.start : -Infinity;
  const to = range.end < span.end ? range.end : Infinity;
  return (sample) => {
    const weight = samples.weight[sample];
    const time = samples.slice[sample] * slice;
    if (samples.state[sample] === ThreadState.running) return time >= from && time < to ? weight : 0;
    const { start, end } = sampleSpan(profile, sample);
    return Math.round((weight * Math.max(0, Math.min(end, to) - Math.max(start, from))) / (end - start));
  };
}

/**
 * @param {Profile} profile
 * @param {Selection} selection
 * @returns {(sample: number) => number} The selected weight of a sample.
 */
export function selectedWeight(profile, { range, threads, region, outside, labels, activity }) {
  const { samples, regions } = profile;
  const inThread = Uint8Array.from(profile.threads, ({ tid }) => (!threads || threads.has(tid) ? 1 : 0));
  const inRegion = markSubtrees(regions.parent, (node) => regions.name[node] === region);
  // By set of labels, from -1.
  const hasLabels = new Uint8Array(profile.labels.parent.length + 1).fill(1);
  for (const [key, wanted] of labels) {
    [null, ...labelValues(profile.labels, key)].forEach((value, set) => (hasLabels[set] &= value === wanted ? 1 : 0));
  }
  const state = activity === "all" ? -1 : ThreadState[activity];
  const weightOf = weightInRange(profile, range);
  return (sample) => {
    if (state >= 0 && samples.state[sample] !== state) return 0;
    if (!inThread[samples.thread[sample]] || !hasLabels[samples.labels[sample] + 1]) return 0;
    if (
      samples.region[sample] < 0 ? region !== null : outside || (region !== null && !inRegion[samples.region[sample]])
    )
      return 0;
    return weightOf(sample);
  };
}

/**
 * @param {Profile} profile
 * @param {Selection} selection
 * @param {number} finding The number of the one whose evidence to add up, or 0.
 * @returns {Amounts} One row for each stack.
 */
export function weighStacks(profile, selection, finding) {
  const { samples, base } = profile;
  const weightOf = selectedWeight(profile, selection);
  /** @type {Extra[]} */
  const extras = base ? ["base", "variance"] : [];
  if (samples.state.includes(ThreadState.waiting)) extras.push("waiting");
  if (samples.state.includes(ThreadState.ready)) extras.push("ready");
  if (finding > 0) extras.push("evidence");
  const amounts = new Amounts(profile.stacks.parent.length, extras);
  for (let sample = 0; sample < samples.stack.length; sample++) {
    const stack = samples.stack[sample];
    const weight = weightOf(sample);
    amounts.weight[stack] += weight;
    if (samples.state[sample] === ThreadState.waiting) amounts.waiting[stack] += weight;
    if (samples.state[sample] === ThreadState.ready) amounts.ready[stack] += weight;
    if (finding > 0 && samples.finding[sample] === finding) amounts.evidence[stack] += weight;
    if (base) amounts.variance[stack] += weight * base.quantumAfter;
  }
  base?.stack.forEach((stack, sample) => {
    amounts.base[stack] += base.weight[sample];
    amounts.variance[stack] += base.weight[sample] * base.quantumBefore;
  });
  return amounts;
}
