// The boxes of a flame graph. They are made on demand: a bottom-up tree in full can be quadratic in the profile's size.

import { pathTo } from "../data/call_tree.js";
/** @import { Amount } from "../data/amounts.js" */
/** @import { WeighedTree } from "../data/statistics.js" */

/**
 * @typedef {object} BoxContent
 * @property {number} func -1 for the root.
 * @property {Amount} amount
 * @property {number} self The weight of stacks that end in the function itself.
 * @property {boolean} inlined
 * @property {() => BoxContent[]} expand Called at most once.
 */

export class Box {
  /** @type {Box[] | null} */
  #children = null;

  /**
   * @param {BoxContent} content
   * @param {"weight" | "base"} side
   * @param {Box | null} parent
   * @param {number} start
   */
  constructor(content, side, parent, start) {
    this.content = content;
    this.func = content.func;
    this.side = side;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.size = content.amount[side];
    this.start = start;
    this.end = start + this.size;
  }

  /** @returns {Box[]} The widest first. */
  children() {
    if (this.#children) return this.#children;
    const { side } = this;
    const contents = this.content.expand().sort((a, b) => b.amount[side] - a.amount[side] || a.func - b.func);
    let start = this.start;
    this.#children = contents.map((content) => {
      const child = new Box(content, side, this, start);
      start = child.end;
      return child;
    });
    return this.#children;
  }

  /** @returns {number[]} The functions from the root to here. */
  path() {
    const path = [];
    for (let box = /** @type {Box} */ (this); box.parent; box = box.parent) path.push(box.func);
    return path.reverse();
  }

  /**
   * @param {number[]} path
   * @returns {Box} The deepest box on the path that exists.
   */
  follow(path) {
    let box = /** @type {Box} */ (this);
    for (const func of path) {
      const child = box.children().find((candidate) => candidate.func === func);
      if (!child) break;
      box = child;
    }
    return box;
  }
}

/**
 * Callees under their callers.
 * @param {WeighedTree} weighed
 * @param {"weight" | "base"} side
 * @returns {Box}
 */
export function topDownBoxes({ tree, self, total }, side) {
  const { nodes, size } = tree.order;
  /** @type {(position: number) => BoxContent} */
  const contentAt = (position) => {
    const node = nodes[position];
    const expand = () => {
      const contents = [];
      for (let child = position + 1; child < position + size[node]; child += size[nodes[child]]) {
        if (total[side][nodes[child]] > 0) contents.push(contentAt(child));
      }
      return contents;
    };
    const inlined = node > 0 && !tree.called[node];
    return { func: tree.func[node], amount: total.at(node), self: self.weight[node], inlined, expand };
  };
  return new Box(contentAt(0), side, null, 0);
}

/**
 * Callers under their callees. Each box owns a run of `leaves`, and `reached` is how far up each leaf's stack it is.
 * @param {WeighedTree} weighed
 * @param {"weight" | "base"} side
 * @returns {Box}
 */
export function bottomUpBoxes({ tree, self, total }, side) {
  const leaves = new Int32Array(tree.parent.length);
  let leafCount = 0;
  for (let node = 1; node < leaves.length; node++) {
    if (self.weight[node] > 0 || self.base[node] > 0) leaves[leafCount++] = node;
  }
  const reached = new Int32Array(tree.parent.length);

  /** @type {(first: number, end: number, isRoot: boolean) => BoxContent[]} */
  const split = (first, end, isRoot) => {
    /** @type {Map<number, number[]>} */
    const groups = new Map();
    for (const leaf of leaves.subarray(first, end)) {
      reached[leaf] = isRoot ? leaf : tree.parent[reached[leaf]];
      if (reached[leaf] === 0) continue;
      const func = tree.func[reached[leaf]];
      const group = groups.get(func);
      if (group) group.push(leaf);
      else groups.set(func, [leaf]);
    }

    const contents = [...groups].map(([func, group]) => {
      const start = first;
      const stop = (first += group.length);
      leaves.set(group, start);
      const amount = self.sum(group);
      const inlined = group.every((leaf) => !tree.called[reached[leaf]]);
      return { func, amount, self: isRoot ? amount.weight : 0, inlined, expand: () => split(start, stop, false) };
    });
    return contents.filter((content) => content.amount[side] > 0);
  };

  const expand = () => split(0, leafCount, true);
  return new Box({ func: -1, amount: total.at(0), self: 0, inlined: false, expand }, side, null, 0);
}

/**
 * @param {WeighedTree} weighed
 * @param {"weight" | "base" | "evidence"} side
 * @param {number} func
 * @returns {number[]} The top-down path to the function's widest box; empty if it has none.
 */
export function widestPath({ tree, total }, side, func) {
  let widest = 0;
  let size = 0;
  for (let node = 1; node < tree.parent.length; node++) {
    if (tree.func[node] === func && total[side][node] > size) [widest, size] = [node, total[side][node]];
  }
  return pathTo(tree, widest);
}
