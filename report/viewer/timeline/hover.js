// What a thread was doing during the column of the timeline that is under the pointer.

import { Origin, ThreadState } from "../data/profile.js";
import { sampleSpan } from "../data/selection.js";
import { formatMoment } from "../data/times.js";
import { byId, element } from "../util/dom.js";
import { formatShare, formatWeight } from "../util/format.js";
import { hideTooltip, showTooltip } from "../util/tooltip.js";
import { timeAt } from "./range.js";
import { COLUMN_WIDTH } from "./timeline.js";
/** @import { Profile, Span } from "../data/profile.js" */
/** @import { Lane } from "./lanes.js" */
/** @import { Timeline } from "./timeline.js" */

const MOST_LINES = 4;

/** @param {Timeline} timeline */
export function connectTimelineHover(timeline) {
  const { profile, state } = timeline.store;
  const track = byId("track");
  track.addEventListener("mouseleave", hideTooltip);
  track.addEventListener("mousemove", (event) => {
    const time = timeAt(event, state.window);
    const length = (state.window.end - state.window.start) / Math.ceil(track.clientWidth / COLUMN_WIDTH);
    const start = time - ((time - state.window.start) % length);
    const lane = timeline.laneAt(event.clientY - track.getBoundingClientRect().top);
    const lines = lane ? describeColumn(profile, lane, { start, end: start + length }) : liveHeapAt(profile, time);
    const moments = (lane ? [start, start + length] : [time]).map((each) => formatMoment(profile, each, length));
    showTooltip(event, [
      element("div", { class: "muted" }, moments.join(" to ")),
      ...lines.map((line) => element("div", { class: "clip" }, line)),
    ]);
  });
}

/**
 * @param {Profile} profile
 * @param {number} time
 * @returns {string[]}
 */
function liveHeapAt({ heap }, time) {
  const next = heap.time.findIndex((point) => point > time);
  const point = (next < 0 ? heap.time.length : next) - 1;
  return point < 0 ? [] : [`${formatWeight(heap.bytes[point], "bytes")} live`];
}

/**
 * @param {Profile} profile
 * @param {number} sample
 * @returns {string} The innermost function, and the nearest of the user's own that led to it.
 */
function describeSample({ samples, stacks, frames, functions }, sample) {
  /** @type {(stack: number) => number} */
  const functionOf = (stack) => frames.func[stacks.frame[stack]];
  let caller = stacks.parent[samples.stack[sample]];
  while (caller >= 0 && functions.origin[functionOf(caller)] !== Origin.user) caller = stacks.parent[caller];
  const state = { [ThreadState.waiting]: "waiting in ", [ThreadState.ready]: "ready in " }[samples.state[sample]] ?? "";
  const under = caller < 0 ? "" : `, under ${functions.name[functionOf(caller)]}`;
  return state + functions.name[functionOf(samples.stack[sample])] + under;
}

/**
 * @param {Profile} profile
 * @param {Lane} lane
 * @param {Span} column
 * @returns {string[]} Its largest parts and regions, each with its share.
 */
function describeColumn(profile, lane, column) {
  const { samples, regions, slice } = profile;
  const threads = new Set(lane.threads);
  /** @type {Map<string, number>[]} */
  const [parts, inRegions] = [new Map(), new Map()];
  /** @type {(sums: Map<string, number>, key: string, weight: number) => void} */
  const add = (sums, key, weight) => void sums.set(key, (sums.get(key) ?? 0) + weight);
  let all = 0;
  for (
    let sample = samples.slice.length - 1;
    sample >= 0 && (samples.slice[sample] + 1) * slice > column.start;
    sample--
  ) {
    const { start, end } = sampleSpan(profile, sample);
    if (start >= column.end || samples.weight[sample] === 0 || !threads.has(samples.thread[sample])) continue;
    const weight =
      (samples.weight[sample] * (Math.min(end, column.end) - Math.max(start, column.start))) / (end - start);
    all += weight;
    add(parts, describeSample(profile, sample), weight);
    if (samples.region[sample] >= 0) add(inRegions, `in region ${regions.name[samples.region[sample]]}`, weight);
  }
  if (all === 0) return ["No sample"];
  return [parts, inRegions].flatMap((sums) =>
    [...sums]
      .sort((a, b) => b[1] - a[1])
      .slice(0, MOST_LINES)
      .map(([words, weight]) => `${formatShare(weight, all)} ${words}`),
  );
}
