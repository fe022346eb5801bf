// What a range of time means for a metric of live blocks: the same as --from and --to.

/** @import { Lifetimes, Profile } from "./profile.js" */
/** @import { Span } from "./selection.js" */

/**
 * @param {Profile["heap"]} heap
 * @param {Span} range
 * @returns {number} The first moment in the range at which the heap was largest.
 */
function peakTime({ time, bytes }, range) {
  let best = { time: range.start, bytes: 0 };
  for (let point = 0; point < time.length && time[point] < range.end; point++) {
    if (time[point] <= range.start) best.bytes = bytes[point];
    else if (bytes[point] > best.bytes) best = { time: time[point], bytes: bytes[point] };
  }
  return best.time;
}

/**
 * @param {Profile} profile
 * @param {Lifetimes} lifetimes
 * @param {Span} range
 * @returns {(sample: number) => number} A sample's bytes in that range.
 */
export function liveWeight(profile, { metric, born, from, until, bytes, stays }, range) {
  const moment = metric === "peak-bytes" ? peakTime(profile.heap, range) : range.end;
  const isAtEnd = metric !== "peak-bytes" && range.end >= profile.duration - profile.slice;
  return (sample) => {
    const isLive = isAtEnd
      ? stays[sample] && until[sample] > range.start
      : from[sample] <= moment && moment < until[sample];
    return isLive && (metric !== "growth-bytes" || born[sample] >= range.start) ? bytes[sample] : 0;
  };
}
