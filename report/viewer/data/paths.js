// Short names for functions and boxes, for the address. They rest on the functions' own names, so they hold in every
// metric of a run, and in a page that is made again.

import { hashText } from "../util/hash.js";
import { pathTo } from "./call_tree.js";
import { moduleName } from "./profile.js";
/** @import { Profile } from "./profile.js" */
/** @import { Store } from "./store.js" */

/** @type {WeakMap<Profile["functions"], number[]>} */
const hashes = new WeakMap();

/**
 * @param {Profile} profile
 * @returns {(func: number) => number}
 */
function functionHasher(profile) {
  const { functions, files } = profile;
  const known = hashes.get(functions) ?? [];
  hashes.set(functions, known);
  return (func) => {
    const { name, fullName, file, line } = functions;
    known[func] ??= hashText(
      [name[func], fullName[func], moduleName(profile, func), files[file[func]]?.path, line[func]].join("\0"),
    );
    return known[func];
  };
}

/**
 * @param {number} hash Of a path.
 * @param {number} next Of a function.
 * @returns {number}
 */
function extend(hash, next) {
  const mixed = Math.imul(hash ^ next, 0x9e3779b1);
  return (mixed ^ (mixed >>> 15)) >>> 0;
}

/**
 * @param {Profile} profile
 * @param {number[]} path
 * @returns {string} Its length and its hash.
 */
export function pathKey(profile, path) {
  const hashOf = functionHasher(profile);
  return `${path.length}.${path.reduce((hash, func) => extend(hash, hashOf(func)), 0).toString(36)}`;
}

/**
 * @param {Profile} profile
 * @param {string} key That of a path of one function.
 * @returns {number} -1 if there is none.
 */
export function findFunction(profile, key) {
  return profile.functions.name.findIndex((_, func) => pathKey(profile, [func]) === key);
}

/**
 * @param {Store} store
 * @param {string} key
 * @returns {number[] | null} The path in the graph as the store's state has it.
 */
export function findPath(store, key) {
  const [length, hash] = key.split(".").map((part, index) => parseInt(part, index === 0 ? 10 : 36));
  if (!(length >= 0 && hash >= 0)) return null;
  if (length === 0) return [];
  const hashOf = functionHasher(store.profile);
  const { tree, self } = store.weighed();
  const { parent, func } = tree;
  const depth = new Int32Array(parent.length);
  const reached = new Uint32Array(parent.length);
  for (let node = 1; node < parent.length; node++) {
    depth[node] = depth[parent[node]] + 1;
    if (store.state.direction === "top-down") {
      if (depth[node] <= length) reached[node] = extend(reached[parent[node]], hashOf(func[node]));
      if (depth[node] === length && reached[node] === hash) return pathTo(tree, node);
    } else if (depth[node] >= length && self.weight[node] + self.base[node] > 0) {
      let found = 0;
      for (let step = 0, at = node; step < length; step++, at = parent[at]) found = extend(found, hashOf(func[at]));
      if (found === hash) return pathTo(tree, node).reverse().slice(0, length);
    }
  }
  return null;
}
