// Drawing for the timeline: the ruler, the heap over time, a thread's activity and its regions.

import { formatMoment } from "../util/format.js";
import { Labels } from "../util/labels.js";
import { Layer } from "./lanes.js";
/** @import { Profile } from "../data/profile.js" */
/** @import { Span } from "../data/selection.js" */
/** @import { Palette } from "../util/palette.js" */
/** @import { Columns } from "./lanes.js" */

/** @typedef {{context: CanvasRenderingContext2D, palette: Palette, view: Span, width: number}} Sheet */
/** @typedef {{top: number, height: number}} Band */

/**
 * @param {Sheet} sheet
 * @param {Band} band
 */
export function paintRuler({ context, palette, view, width }, { top, height }) {
  const scale = width / (view.end - view.start);
  const magnitude = 10 ** Math.floor(Math.log10(90 / scale));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude * scale >= 90) ?? 10);
  for (let tick = Math.ceil(view.start / step); tick * step < view.end; tick++) {
    const x = Math.round((tick * step - view.start) * scale);
    context.fillStyle = palette.line;
    context.fillRect(x, top + 3, 1, height - 3);
    context.fillStyle = palette.muted;
    if (x + 45 < width) context.fillText(formatMoment(tick * step, step), x + 5, top + height / 2 + 1);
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
  const fills = [...palette.origins, palette.stripes(context, palette.muted, [0.4, 0.05]), palette.line];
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
 * @param {Sheet} sheet
 * @param {Band} band
 * @param {Columns} columns
 * @param {string[]} names
 */
export function paintRegions({ context, palette, width }, { top, height }, { regions }, names) {
  const labels = new Labels();
  for (let first = 0, end = 0; first < regions.length; first = end) {
    while (regions[end] === regions[first]) end++;
    if (regions[first] < 0) continue;
    const name = names[regions[first]];
    const [left, right] = [first, end].map((edge) => Math.round((edge * width) / regions.length));
    context.fillStyle = palette.ofRegion(name);
    context.fillRect(left, top, right - left - 1, height);
    context.fillStyle = palette.text;
    context.fillText(labels.fit(context, name, right - left - 8), left + 4, top + height / 2 + 0.5);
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
