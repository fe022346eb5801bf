// Stacks differ by source line. The call tree merges them by function, and leaves out the frames that are hidden.

import { Preorder } from "./forest.js";
import { Origin } from "./profile.js";
/** @import { Profile } from "./profile.js" */

/** @typedef {"all" | "physical" | "user"} FrameChoice */

/**
 * @typedef {object} CallTree Node 0 is the root of all stacks.
 * @property {Int32Array} parent
 * @property {Int32Array} func
 * @property {Int32Array} depth
 * @property {Uint8Array} called 0 if the function was inlined in every stack that the node stands for.
 * @property {Preorder} order
 * @property {Int32Array} nodeOfStack -1 for a stack outside the focus.
 * @property {Int32Array} shownStack Each stack without its hidden innermost frames; -1 likewise.
 */

/**
 * @param {Profile} profile
 * @param {FrameChoice} choice
 * @param {number} focus The function to make the root, or -1.
 * @returns {CallTree}
 */
export function buildCallTree(profile, choice, focus) {
  const { stacks, frames, functions } = profile;
  const stackCount = stacks.parent.length;
  const nodes = new NodeTable(stackCount + 1);
  const called = new Uint8Array(stackCount + 1);
  const nodeOfStack = new Int32Array(stackCount).fill(-1);
  const shownStack = new Int32Array(stackCount).fill(-1);
  const belowUser = new Uint8Array(stackCount);

  for (let stack = 0; stack < stackCount; stack++) {
    const outer = stacks.parent[stack];
    const frame = stacks.frame[stack];
    const func = frames.func[frame];
    const origin = functions.origin[func];
    let caller = outer < 0 ? -1 : nodeOfStack[outer];
    const isRoot = caller < 0;
    if (isRoot && focus >= 0 && func !== focus) continue;
    if (isRoot) caller = 0;

    belowUser[stack] = origin === Origin.user || (!isRoot && belowUser[outer]) ? 1 : 0;
    const foreign = origin === Origin.library || origin === Origin.runtime;
    const hidden = choice === "physical" ? frames.inlined[frame] : choice === "user" && foreign && belowUser[stack];
    if (hidden && !isRoot) {
      nodeOfStack[stack] = caller;
      shownStack[stack] = shownStack[outer];
    } else {
      nodeOfStack[stack] = nodes.child(caller, func);
      shownStack[stack] = stack;
      if (!frames.inlined[frame]) called[nodeOfStack[stack]] = 1;
    }
  }

  const parent = nodes.parent.subarray(0, nodes.count);
  const depth = new Int32Array(nodes.count);
  for (let node = 1; node < nodes.count; node++) depth[node] = depth[parent[node]] + 1;
  return { parent, func: nodes.func, depth, called, order: new Preorder(parent), nodeOfStack, shownStack };
}

/** A hash table from (parent, function) to node. A Map takes seconds for the millions of nodes of a large profile. */
class NodeTable {
  /** @param {number} capacity */
  constructor(capacity) {
    this.parent = new Int32Array(capacity).fill(-1);
    this.func = new Int32Array(capacity).fill(-1);
    this.count = 1;
    this.shift = Math.clz32(capacity) - 1;
    this.slots = new Int32Array(2 ** (32 - this.shift));
  }

  /**
   * @param {number} parent
   * @param {number} func
   * @returns {number} The node, which is made if it is new.
   */
  child(parent, func) {
    let slot = Math.imul(parent + Math.imul(func, 0x85ebca6b), 0x9e3779b1) >>> this.shift;
    for (let node = this.slots[slot]; node !== 0; node = this.slots[slot]) {
      if (this.parent[node] === parent && this.func[node] === func) return node;
      slot = (slot + 1) & (this.slots.length - 1);
    }
    this.parent[this.count] = parent;
    this.func[this.count] = func;
    this.slots[slot] = this.count;
    return this.count++;
  }
}
