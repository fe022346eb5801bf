// What a range of time means for the heap's metrics: the same as --from and --to in report/model/lifetimes.cpp.

/** @import { Lifetimes, Profile, Span } from "./profile.js" */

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
 * @returns {(sample: number) => number} A sample's weight in that range.
 */
export function heapWeight({ metric, samples, heap, span }, { born, from, until, bytes, stays }, range) {
  /** @type {(sample: number) => boolean} */
  const isNew = (sample) => born[sample] >= range.start && born[sample] < range.end;
  if (metric.startsWith("alloc-")) return (sample) => (isNew(sample) ? samples.weight[sample] : 0);
  const moment = metric === "peak-bytes" ? peakTime(heap, range) : range.end - 1;
  const isAtEnd = metric !== "peak-bytes" && range.end >= span.end;
  return (sample) => {
    const isLive = isAtEnd
      ? stays[sample] && until[sample] > range.start
      : from[sample] <= moment && moment < until[sample];
    return isLive && (metric !== "growth-bytes" || isNew(sample)) ? bytes[sample] : 0;
  };
}
