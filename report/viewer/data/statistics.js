// The figures of the tables: by function, by caller or callee, by source line and by region.

import { Amounts } from "./amounts.js";
import { markSubtrees, subtreeSums } from "./forest.js";
import { selectedWeight } from "./selection.js";
/** @import { Amount } from "./amounts.js" */
/** @import { CallTree } from "./call_tree.js" */
/** @import { Preorder } from "./forest.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Selection } from "./selection.js" */

/** @typedef {{self: Amounts, total: Amounts}} Costs */
/** @typedef {Costs & {tree: CallTree}} WeighedTree */
/** @typedef {{file: number, line: number, self: Amount, total: Amount}} LineCost */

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
  const totals = new Amounts(functionCount);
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
 * @param {Profile} profile
 * @param {Preorder} stackOrder
 * @param {CallTree} tree
 * @param {Amounts} byStack
 * @param {number} subject
 * @returns {LineCost[]} The lines of one function that have any weight.
 */
export function lineCosts({ stacks, frames }, stackOrder, tree, byStack, subject) {
  /** @type {Map<string, number>} */
  const rowOfPlace = new Map();
  /** @type {number[]} */
  const frameOfRow = [];
  const rowOfFrame = frames.func.map((func, frame) => {
    if (func !== subject || frames.file[frame] < 0 || frames.line[frame] === 0) return -1;
    const place = `${frames.file[frame]}:${frames.line[frame]}`;
    if (!rowOfPlace.has(place)) rowOfPlace.set(place, frameOfRow.push(frame) - 1);
    return rowOfPlace.get(place) ?? -1;
  });

  const shown = tree.shownStack.map((stack, index) => (tree.nodeOfStack[index] < 0 ? -1 : stack));
  const rowOfStack = shown.map((stack, index) => (stack === index ? rowOfFrame[stacks.frame[stack]] : -1));
  const own = byStack.grouped(shown.length, shown);
  const inclusive = own.inclusive(stacks.parent);
  const self = own.grouped(frameOfRow.length, rowOfStack);
  const total = new Amounts(frameOfRow.length);
  stackOrder.forEachOutermost(
    frameOfRow.length,
    (stack) => rowOfStack[stack],
    (stack, row) => total.add(row, inclusive, stack),
  );
  return frameOfRow
    .map((frame, row) => ({
      file: frames.file[frame],
      line: frames.line[frame],
      self: self.at(row),
      total: total.at(row),
    }))
    .filter((cost) => cost.total.weight > 0);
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
 * @param {Uint8Array} functions 1 for each function of interest.
 * @returns {Uint8Array} 1 for each node whose stack passes through one of them.
 */
export function nodesThrough(tree, functions) {
  return markSubtrees(tree.parent, (node) => node > 0 && functions[tree.func[node]] === 1);
}
