// The figures of the tables: by function, by caller or callee, by source line and by region.

import { Amounts } from "./amounts.js";
import { markSubtrees, subtreeSums } from "./forest.js";
import { selectedWeight } from "./selection.js";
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
  const totals = new Amounts(functionCount, total.weightOnly);
  tree.order.forEachOutermost(functionCount, functionOf, (node, func) => totals.add(func, total, node));
  return totals;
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

  const { shownStack } = store.tree();
  const { self, total } = store.stackCosts();
  /** @type {(stack: number) => number} */
  const rowOf = (stack) => {
    const row = rowOfFrame[stacks.frame[stack]];
    return row >= 0 && shownStack[stack] === stack ? row : -1;
  };
  for (let stack = 0; stack < shownStack.length; stack++) {
    if (rowOf(stack) >= 0) costs[rowOf(stack)].self += self.weight[stack];
  }
  store.stackOrder().forEachOutermost(costs.length, rowOf, (stack, row) => (costs[row].total += total.weight[stack]));
  return costs.filter((cost) => cost.total > 0);
}

/**
 * @param {Profile} profile
 * @param {Selection} selection Its region is ignored, so that the others stay in the table.
 * @param {CallTree} tree
 * @returns {{self: Float64Array, total: Float64Array, all: number}}
 */
export function regionCosts(profile, selection, tree) {
  const { samples, regions } = profile;
  const weightOf = selectedWeight(profile, { ...selection, region: -1 });
  const self = new Float64Array(regions.name.length);
  let all = 0;
  samples.region.forEach((region, sample) => {
    const weight = tree.nodeOfStack[samples.stack[sample]] < 0 ? 0 : weightOf(sample);
    all += weight;
    if (region >= 0) self[region] += weight;
  });
  return { self, total: subtreeSums(regions.parent, self), all };
}

/**
 * @param {CallTree} tree
 * @param {Uint8Array | null} functions 1 for each function of interest.
 * @returns {Uint8Array | null} 1 for each node whose stack passes through one of them.
 */
export function nodesThrough(tree, functions) {
  return functions && markSubtrees(tree.parent, (node) => node > 0 && functions[tree.func[node]] === 1);
}
