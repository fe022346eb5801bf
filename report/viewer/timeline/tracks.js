// Drawing for the timeline: the ruler, the heap over time, a thread's activity and its regions.

import { clockOffset, formatMoment } from "../data/times.js";
import { Labels } from "../util/labels.js";
import { Layer } from "./lanes.js";
/** @import { Profile, Span } from "../data/profile.js" */
/** @import { Palette } from "../util/palette.js" */
/** @import { Columns } from "./lanes.js" */

/** @typedef {{context: CanvasRenderingContext2D, palette: Palette, view: Span, width: number}} Sheet */
/** @typedef {{top: number, height: number}} Band */

const LEAST_TICK_PIXELS = 90;
const CLOCK_STEPS = [15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 43_200, 86_400].map(
  (seconds) => seconds * 1e9,
);

/**
 * @param {Sheet} sheet
 * @param {Band} band
 * @param {Profile} profile
 */
export function paintRuler({ context, palette, view, width }, { top, height }, profile) {
  const scale = width / (view.end - view.start);
  const least = LEAST_TICK_PIXELS / scale;
  const decimal = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(least)));
  const steps = profile.origin !== null && least > 10e9 ? [...CLOCK_STEPS, ...decimal] : decimal;
  const step = steps.find((each) => each >= least) ?? least;
  const offset = clockOffset(profile);
  for (let time = Math.ceil((view.start + offset) / step) * step - offset; time < view.end; time += step) {
    const x = Math.round((time - view.start) * scale);
    context.fillStyle = palette.line;
    context.fillRect(x, top + 3, 1, height - 3);
    context.fillStyle = palette.muted;
    if (x + 60 < width) context.fillText(formatMoment(profile, time, step), x + 5, top + height / 2 + 1);
  }
}

/**
 * @param {Sheet} sheet
 * @param {Band} band
 * @param {Profile["heap"]} heap
 * @param {number} peak
 */
export function paintHeap({ context, palette, view, width }, { top, height }, heap, peak) {
  context.fillStyle = palette.heap;
  let point = 0;
  let live = 0;
  for (let x = 0; x < width; x++) {
    const end = view.start + ((x + 1) * (view.end - view.start)) / width;
    for (; point < heap.time.length && heap.time[point] < view.start; point++) live = heap.bytes[point];
    let highest = live;
    for (; point < heap.time.length && heap.time[point] < end; point++) {
      live = heap.bytes[point];
      highest = Math.max(highest, live);
    }
    const bar = (height * highest) / peak;
    context.fillRect(x, top + height - bar, 1, bar);
  }
}

/**
 * @param {Sheet} sheet
 * @param {Band} band
 * @param {Columns} columns
 * @param {number} full The weight that fills a column.
 */
export function paintActivity({ context, palette, width }, { top, height }, { layers }, full) {
  const count = layers.length / Layer.count;
  const fills = [...palette.origins, palette.ready, palette.stripes(context, palette.muted, [0.4, 0.05]), palette.line];
  for (let column = 0; column < count; column++) {
    const parts = layers.subarray(column * Layer.count, (column + 1) * Layer.count);
    const scale = height / Math.max(full, sumOf(parts));
    const [left, right] = [column, column + 1].map((edge) => Math.round((edge * width) / count));
    let bottom = top + height;
    parts.forEach((part, layer) => {
      if (part === 0) return;
      context.fillStyle = fills[layer];
      context.fillRect(left, bottom - part * scale, right - left, part * scale);
      bottom -= part * scale;
    });
  }
}

/**
 * Each region covers as much of a column as it has of the thread's weight there.
 * @param {Sheet} sheet
 * @param {Band} band
 * @param {Columns} columns
 * @param {string[]} names
 */
export function paintRegions({ context, palette, width }, { top, height }, { layers, regions }, names) {
  const count = layers.length / Layer.count;
  /** @type {(column: number) => number} */
  const edge = (column) => Math.round((column * width) / count);
  const largest = new Int32Array(count).fill(-1);
  regions.forEach((weights, column) => {
    const all = sumOf(layers.subarray(column * Layer.count, (column + 1) * Layer.count));
    let bottom = top + height;
    for (const [region, weight] of [...weights].sort((a, b) => a[0] - b[0])) {
      if (weight > all / 2) largest[column] = region;
      const part = all > 0 ? (height * weight) / all : 0;
      context.fillStyle = palette.ofRegion(names[region]);
      context.fillRect(edge(column), (bottom -= part), edge(column + 1) - edge(column), part);
    }
  });

  const labels = new Labels();
  context.fillStyle = palette.text;
  for (let first = 0, end = 0; first < count; first = end) {
    while (largest[end] === largest[first]) end++;
    if (largest[first] < 0) continue;
    const label = labels.fit(context, names[largest[first]], edge(end) - edge(first) - 8);
    context.fillText(label, edge(first) + 4, top + height / 2 + 0.5);
  }
}

/**
 * @param {Columns[]} lanes
 * @returns {number} The weight of the fullest column.
 */
export function fullestColumn(lanes) {
  let fullest = 0;
  for (const { layers } of lanes) {
    for (let at = 0; at < layers.length; at += Layer.count) {
      fullest = Math.max(fullest, sumOf(layers.subarray(at, at + Layer.count)));
    }
  }
  return fullest;
}

/**
 * @param {Float64Array} values
 * @returns {number}
 */
function sumOf(values) {
  return values.reduce((sum, value) => sum + value, 0);
}
