// What a thread was doing at the moment under the pointer.

import { Origin } from "../data/profile.js";
import { sampleSpan } from "../data/selection.js";
import { byId, element } from "../util/dom.js";
import { formatMoment, formatWeight } from "../util/format.js";
import { hideTooltip, showTooltip } from "../util/tooltip.js";
import { timeAt } from "./range.js";
/** @import { Profile } from "../data/profile.js" */
/** @import { Lane } from "./lanes.js" */
/** @import { Timeline } from "./timeline.js" */

const REACH_PIXELS = 4;
const MOST_USER_FRAMES = 4;

/** @param {Timeline} timeline */
export function connectTimelineHover(timeline) {
  const { profile, state } = timeline.store;
  const track = byId("track");
  track.addEventListener("mouseleave", hideTooltip);
  track.addEventListener("mousemove", (event) => {
    const time = timeAt(event, state.window);
    const pixel = (state.window.end - state.window.start) / track.clientWidth;
    const lane = timeline.laneAt(event.clientY - track.getBoundingClientRect().top);
    const lines = lane ? describeMoment(profile, lane, time, REACH_PIXELS * pixel) : liveHeapAt(profile, time);
    showTooltip(event, [
      element("div", { class: "muted" }, formatMoment(time, pixel)),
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
 * @param {Lane} lane
 * @param {number} time
 * @param {number} reach How far from `time` a sample may be.
 * @returns {string[]} The innermost function, and the nearest of the user's own that led to it.
 */
function describeMoment(profile, lane, time, reach) {
  const { samples, stacks, frames, functions, regions } = profile;
  const threads = new Set(lane.threads);
  const sample = samples.time.findIndex(
    (start, index) => start + profile.slice > time && threads.has(samples.thread[index]),
  );
  if (sample < 0 || sampleSpan(profile, sample).start > time + reach) return ["No sample"];

  /** @type {string[]} */
  const lines = [];
  for (let stack = samples.stack[sample]; stack >= 0 && lines.length <= MOST_USER_FRAMES;) {
    const func = frames.func[stacks.frame[stack]];
    if (lines.length === 0) lines.push((samples.waiting[sample] === 1 ? "Waiting in " : "") + functions.name[func]);
    else if (functions.origin[func] === Origin.user) lines.push(`under ${functions.name[func]}`);
    stack = stacks.parent[stack];
  }
  if (samples.region[sample] >= 0) lines.push(`Region: ${regions.name[samples.region[sample]]}`);
  return lines;
}
