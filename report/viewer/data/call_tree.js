// Stacks differ by source line. The call tree merges them by function, and leaves out the frames that are hidden.

import { Preorder } from "./forest.js";
import { Origin, wasGiven } from "./profile.js";
/** @import { Profile } from "./profile.js" */

/** @typedef {"all" | "physical" | "user"} FrameChoice */

/**
 * @typedef {object} CallTree Node 0 is the root of all stacks.
 * @property {Int32Array} parent
 * @property {Int32Array} func
 * @property {Uint8Array} called 0 if the function was inlined in every stack that the node stands for.
 * @property {Preorder} order
 * @property {Int32Array} nodeOfStack -1 for a stack outside the focus.
 * @property {Int32Array} shownStack Each stack without its hidden innermost frames; -1 likewise.
 * @property {Uint8Array} lone 1 for a stack whose last frame shows only in its own samples, which have no other.
 */

/**
 * Frames are hidden as by --just-my-code and --no-inlined in report/transform/hide.cpp.
 * @param {Profile} profile
 * @param {FrameChoice} choice
 * @param {string | null} focus The name of a function that always shows.
 * @param {boolean} isCut Makes that function the root, and leaves out the stacks that lack it.
 * @returns {CallTree}
 */
export function buildCallTree(profile, choice, focus, isCut) {
  const { stacks, frames, functions } = profile;
  const stackCount = stacks.parent.length;
  const nodes = new NodeTable(stackCount + 1);
  const called = new Uint8Array(stackCount + 1);
  const nodeOfStack = new Int32Array(stackCount).fill(-1);
  const shownStack = new Int32Array(stackCount).fill(-1);
  const lone = new Uint8Array(stackCount);
  const showsCode = new Uint8Array(stackCount);
  const isFocus = Uint8Array.from(functions.name, (name) => (name === focus ? 1 : 0));
  const keepsRoots = isCut || wasGiven(profile, "--focus") || wasGiven(profile, "--root");
  const hidesInlined = choice === "physical";
  const hidesForeign = choice === "user";

  for (let stack = 0; stack < stackCount; stack++) {
    const outer = stacks.parent[stack];
    const frame = stacks.frame[stack];
    const func = frames.func[frame];
    const origin = functions.origin[func];
    const isRoot = outer < 0 || nodeOfStack[outer] < 0;
    if (isRoot && isCut && !isFocus[func]) continue;
    const caller = isRoot ? 0 : lone[outer] ? nodes.parent[nodeOfStack[outer]] : nodeOfStack[outer];

    const isForeign = origin === Origin.library || origin === Origin.runtime;
    const hidden =
      (hidesInlined ? frames.inlined[frame] && !isRoot : hidesForeign && isForeign && !(isRoot && keepsRoots)) &&
      (isCut || !isFocus[func]);
    showsCode[stack] = (!isRoot && showsCode[outer]) || (!hidden && origin !== Origin.marker) ? 1 : 0;
    lone[stack] = hidden && hidesForeign && !showsCode[stack] ? 1 : 0;
    if (hidden && !lone[stack]) {
      nodeOfStack[stack] = caller;
      shownStack[stack] = shownStack[outer];
    } else {
      nodeOfStack[stack] = nodes.child(caller, func);
      shownStack[stack] = stack;
      if (!frames.inlined[frame]) called[nodeOfStack[stack]] = 1;
    }
  }

  const parent = nodes.parent.subarray(0, nodes.count);
  return { parent, func: nodes.func, called, order: new Preorder(parent), nodeOfStack, shownStack, lone };
}

/**
 * @param {CallTree} tree
 * @param {number} node
 * @returns {number[]} The functions from the root to the node.
 */
export function pathTo(tree, node) {
  const path = [];
  for (; node > 0; node = tree.parent[node]) path.push(tree.func[node]);
  return path.reverse();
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
