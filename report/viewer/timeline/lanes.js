// Threads become lanes, and their samples become columns.

import { Origin, ThreadState } from "../data/profile.js";
import { sampleSpan, selectedWeight } from "../data/selection.js";
import { countOf } from "../util/format.js";
/** @import { Profile, Span } from "../data/profile.js" */
/** @import { Store } from "../data/store.js" */

const MOST_LANES = 48;

/** What a column is stacked from: the origins, and then these. */
export const Layer = {
  ready: Origin.marker + 1,
  waiting: Origin.marker + 2,
  faded: Origin.marker + 3,
  count: Origin.marker + 4,
};

/** @typedef {{name: string, detail: string, threads: number[], weight: number, hasRegions: boolean}} Lane */

/**
 * @typedef {object} Columns
 * @property {Float64Array} layers `Layer.count` weights for each column.
 * @property {Map<number, number>[]} regions For each column that has any, the weight of each innermost region.
 */

/**
 * @param {Profile} profile
 * @returns {Lane[]} The busiest first. The last lane takes all threads past the limit.
 */
export function makeLanes({ threads, samples }) {
  const lanes = threads.map((thread, index) => ({ ...thread, threads: [index], weight: 0, hasRegions: false }));
  const running = new Float64Array(threads.length);
  samples.thread.forEach((thread, sample) => {
    lanes[thread].weight += samples.weight[sample];
    lanes[thread].hasRegions ||= samples.region[sample] >= 0;
    if (samples.state[sample] === ThreadState.running) running[thread] += samples.weight[sample];
  });
  const busy = lanes
    .filter((lane) => lane.tid !== 0 && lane.weight > 0)
    .sort((a, b) => running[b.threads[0]] - running[a.threads[0]]);
  if (busy.length <= MOST_LANES) return busy;
  const rest = busy.splice(MOST_LANES - 1);
  busy.push({
    name: countOf(rest.length, "other thread"),
    detail: "",
    tid: -1,
    threads: rest.flatMap((lane) => lane.threads),
    weight: rest.reduce((sum, lane) => sum + lane.weight, 0),
    hasRegions: rest.some((lane) => lane.hasRegions),
  });
  return busy;
}

/**
 * @param {Store} store
 * @param {Lane[]} lanes
 * @param {Span} view
 * @param {number} count Columns across the view.
 * @returns {Columns[]} One for each lane.
 */
export function fillColumns(store, lanes, view, count) {
  const { profile } = store;
  const { samples } = profile;
  /** @type {Columns[]} */
  const columns = lanes.map(() => ({
    layers: new Float64Array(count * Layer.count),
    regions: [],
  }));
  /** @type {Columns[]} */
  const ofThread = [];
  lanes.forEach((lane, index) => lane.threads.forEach((thread) => (ofThread[thread] = columns[index])));

  const layerOf = sampleLayers(store);
  const scale = count / (view.end - view.start);
  for (let sample = 0; sample < samples.stack.length; sample++) {
    const span = sampleSpan(profile, sample);
    const lane = ofThread[samples.thread[sample]];
    if (!lane || span.end <= view.start || span.start >= view.end) continue;
    const { layers, regions } = lane;
    const layer = layerOf(sample);
    const region = samples.region[sample];
    const left = (span.start - view.start) * scale;
    const right = (span.end - view.start) * scale;
    const density = samples.weight[sample] / (right - left);
    for (let column = Math.max(0, Math.floor(left)); column < Math.min(count, right); column++) {
      const part = density * (Math.min(right, column + 1) - Math.max(left, column));
      layers[column * Layer.count + layer] += part;
      if (region >= 0) (regions[column] ??= new Map()).set(region, (regions[column].get(region) ?? 0) + part);
    }
  }
  return columns;
}

/**
 * @param {Store} store
 * @returns {(sample: number) => number} Faded for what the search, a finding, the focus or a filter leaves out.
 */
function sampleLayers(store) {
  const { samples, functions } = store.profile;
  const tree = store.tree();
  const matched = store.matchedNodes();
  const finding = samples.finding.includes(store.state.finding) ? store.state.finding : 0;
  const weightOf = selectedWeight(store.profile, { ...store.state, range: null });
  return (sample) => {
    const node = tree.nodeOfStack[samples.stack[sample]];
    if (node < 0 || (matched && !matched[node]) || weightOf(sample) === 0) return Layer.faded;
    if (finding > 0 && samples.finding[sample] !== finding) return Layer.faded;
    if (samples.state[sample] === ThreadState.running) return functions.origin[tree.func[node]];
    return samples.state[sample] === ThreadState.waiting ? Layer.waiting : Layer.ready;
  };
}
