// Sums over trees that are stored as parent indices, with every parent before its children. Stacks can be 100,000
// deep, so these are all plain loops.

/**
 * @param {ArrayLike<number>} parent
 * @param {Float64Array} own
 * @returns {Float64Array} For each node, its own value plus those of all below it.
 */
export function subtreeSums(parent, own) {
  const sums = own.slice();
  for (let node = parent.length - 1; node >= 0; node--) {
    if (sums[node] !== 0 && parent[node] >= 0) sums[parent[node]] += sums[node];
  }
  return sums;
}

/**
 * @param {ArrayLike<number>} parent
 * @param {(node: number) => boolean} test
 * @returns {Uint8Array} 1 for the nodes that pass, and for all below them.
 */
export function markSubtrees(parent, test) {
  const marks = new Uint8Array(parent.length);
  for (let node = 0; node < parent.length; node++) {
    if ((parent[node] >= 0 && marks[parent[node]]) || test(node)) marks[node] = 1;
  }
  return marks;
}

/** Depth-first order, in which each subtree is one run of positions. */
export class Preorder {
  /** @param {ArrayLike<number>} parent */
  constructor(parent) {
    this.size = new Int32Array(parent.length).fill(1);
    for (let node = parent.length - 1; node >= 0; node--) {
      if (parent[node] >= 0) this.size[parent[node]] += this.size[node];
    }
    this.nodes = new Int32Array(parent.length);
    const nextFree = new Int32Array(parent.length);
    let nextRoot = 0;
    for (let node = 0; node < parent.length; node++) {
      const above = parent[node];
      const position = above < 0 ? nextRoot : nextFree[above];
      if (above < 0) nextRoot += this.size[node];
      else nextFree[above] += this.size[node];
      this.nodes[position] = node;
      nextFree[node] = position + 1;
    }
  }

  /**
   * Visits each node that has a key, unless an ancestor has the same one. Adding up the subtrees of these nodes counts
   * a recursive stack once.
   * @param {number} keyCount
   * @param {(node: number) => number} keyOf Below `keyCount`; negative for none.
   * @param {(node: number, key: number) => void} visit
   */
  forEachOutermost(keyCount, keyOf, visit) {
    const coveredUntil = new Int32Array(keyCount);
    for (let position = 0; position < this.nodes.length; position++) {
      const node = this.nodes[position];
      const key = keyOf(node);
      if (key < 0 || position < coveredUntil[key]) continue;
      coveredUntil[key] = position + this.size[node];
      visit(node, key);
    }
  }
}
