// The figures of the tables: by function, by caller or callee, by source line, by region and by label.

import { markSubtrees, subtreeSums } from "./forest.js";
import { labelValues, selectedWeight } from "./selection.js";
/** @import { Amounts } from "./amounts.js" */
/** @import { CallTree } from "./call_tree.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Selection } from "./selection.js" */
/** @import { Store } from "./store.js" */

/** @typedef {{self: Amounts, total: Amounts}} Costs */
/** @typedef {Costs & {tree: CallTree}} WeighedTree */
/** @typedef {{file: number, line: number, self: number, total: number}} LineCost */

/**
 * @param {CallTree} tree
 * @param {Amounts} byStack
 * @returns {WeighedTree}
 */
export function weighTree(tree, byStack) {
  const self = byStack.grouped(tree.parent.length, tree.nodeOfStack);
  return { tree, self, total: self.inclusive(tree.parent) };
}

/**
 * @param {WeighedTree} weighed
 * @param {number} functionCount
 * @param {(node: number) => number} functionOf
 * @returns {Amounts} One row for each function.
 */
function totalsByFunction({ tree, total }, functionCount, functionOf) {
  const outermost = new Int32Array(tree.parent.length).fill(-1);
  tree.order.forEachOutermost(functionCount, functionOf, (node, func) => (outermost[node] = func));
  return total.grouped(functionCount, outermost);
}

/**
 * @param {WeighedTree} weighed
 * @param {number} functionCount
 * @returns {Costs} One row for each function.
 */
export function functionCosts(weighed, functionCount) {
  const { func } = weighed.tree;
  return {
    self: weighed.self.grouped(functionCount, func),
    total: totalsByFunction(weighed, functionCount, (node) => func[node]),
  };
}

/**
 * @param {WeighedTree} weighed
 * @param {number} functionCount
 * @param {number} subject
 * @returns {{callers: Amounts, callees: Amounts}} One row for each function.
 */
export function neighbourCosts(weighed, functionCount, subject) {
  const { func, parent } = weighed.tree;
  return {
    callers: totalsByFunction(weighed, functionCount, (node) => (func[node] === subject ? func[parent[node]] : -1)),
    callees: totalsByFunction(weighed, functionCount, (node) => (func[parent[node]] === subject ? func[node] : -1)),
  };
}

/**
 * Stacks keep the source lines that the call tree merges.
 * @param {Profile} profile
 * @param {CallTree} tree
 * @param {Amounts} byStack
 * @returns {Costs} One row for each stack, with the weight of hidden frames in those that show.
 */
export function stackCosts({ stacks }, tree, byStack) {
  const self = byStack.grouped(stacks.parent.length, tree.shownStack);
  return { self, total: self.inclusive(stacks.parent) };
}

/**
 * @param {Store} store
 * @param {number} subject
 * @returns {LineCost[]} The lines of one function that have any weight.
 */
export function lineCosts(store, subject) {
  const { stacks, frames } = store.profile;
  /** @type {Map<string, number>} */
  const rowOfPlace = new Map();
  /** @type {LineCost[]} */
  const costs = [];
  const rowOfFrame = frames.func.map((func, frame) => {
    const file = frames.file[frame];
    const line = frames.line[frame];
    if (func !== subject || file < 0 || line === 0) return -1;
    const place = `${file}:${line}`;
    if (!rowOfPlace.has(place)) rowOfPlace.set(place, costs.push({ file, line, self: 0, total: 0 }) - 1);
    return rowOfPlace.get(place) ?? -1;
  });
  if (costs.length === 0) return costs;

  const { shownStack, lone } = store.tree();
  const { self, total } = store.stackCosts();
  /** @type {(stack: number) => number} */
  const rowOf = (stack) => {
    const row = rowOfFrame[stacks.frame[stack]];
    return row >= 0 && shownStack[stack] === stack ? row : -1;
  };
  for (let stack = 0; stack < shownStack.length; stack++) {
    const cost = costs[rowOf(stack)];
    if (cost) cost.self += self.weight[stack];
    if (cost && lone[stack]) cost.total += self.weight[stack];
  }
  store.stackOrder().forEachOutermost(
    costs.length,
    (stack) => (lone[stack] ? -1 : rowOf(stack)),
    (stack, row) => (costs[row].total += total.weight[stack]),
  );
  return costs.filter((cost) => cost.total > 0);
}

/**
 * @param {Store} store
 * @param {Partial<Selection>} lifted Filters to do without, so that the other choices stay in the table.
 * @param {Int32Array} entries A column of the samples, in which -1 is none.
 * @param {number} count
 * @returns {{own: Float64Array, none: number, all: number}}
 */
function weighEntries({ profile, state, tree }, lifted, entries, count) {
  const { nodeOfStack } = tree();
  const weightOf = selectedWeight(profile, { ...state, ...lifted });
  const sums = new Float64Array(count + 1);
  for (let sample = 0; sample < entries.length; sample++) {
    if (nodeOfStack[profile.samples.stack[sample]] >= 0) sums[entries[sample] + 1] += weightOf(sample);
  }
  return { own: sums.subarray(1), none: sums[0], all: sums.reduce((all, sum) => all + sum) };
}

/**
 * @param {Store} store
 * @returns {{self: Float64Array, total: Float64Array, outside: number, all: number}}
 */
export function regionCosts(store) {
  const { samples, regions } = store.profile;
  const { own, none, all } = weighEntries(store, { region: null, outside: false }, samples.region, regions.name.length);
  return { self: own, total: subtreeSums(regions.parent, own), outside: none, all };
}

/**
 * @param {Store} store
 * @param {string} key
 * @returns {{values: Map<string | null, number>, all: number}} Null is for the samples that lack the key.
 */
export function labelCosts(store, key) {
  const { samples, labels } = store.profile;
  const lifted = { labels: store.state.labels.filter((choice) => choice[0] !== key) };
  const { own, none, all } = weighEntries(store, lifted, samples.labels, labels.key.length);
  /** @type {Map<string | null, number>} */
  const values = new Map([[null, none]]);
  labelValues(labels, key).forEach((value, set) => values.set(value, (values.get(value) ?? 0) + own[set]));
  return { values, all };
}

/**
 * @param {Store} store
 * @returns {Uint8Array} 1 for each function that is on a selected stack, whether its frames show or not.
 */
export function functionsOnStacks(store) {
  const { stacks, frames } = store.profile;
  const { nodeOfStack } = store.tree();
  const { weight, base } = store.byStack().inclusive(stacks.parent);
  const present = new Uint8Array(store.functionCount);
  for (let stack = 0; stack < nodeOfStack.length; stack++) {
    if (nodeOfStack[stack] >= 0 && weight[stack] + base[stack] > 0) present[frames.func[stacks.frame[stack]]] = 1;
  }
  return present;
}

/**
 * @param {CallTree} tree
 * @param {Uint8Array | null} functions 1 for each function of interest.
 * @returns {Uint8Array | null} 1 for each node whose stack passes through one of them.
 */
export function nodesThrough(tree, functions) {
  return functions && markSubtrees(tree.parent, (node) => node > 0 && functions[tree.func[node]] === 1);
}
