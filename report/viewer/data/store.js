// The page's state, and everything derived from it. Views change the state and watch the parts that they show.

import { buildCallTree } from "./call_tree.js";
import { Preorder } from "./forest.js";
import { wholeRun } from "./profile.js";
import { matchFunctions } from "./search.js";
import { weighStacks } from "./selection.js";
import { functionCosts, nodesThrough, stackCosts, weighTree } from "./statistics.js";
/** @import { FrameChoice } from "./call_tree.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Selection, Span } from "./selection.js" */

/**
 * @typedef {object} ViewState
 * @property {"top-down" | "bottom-up"} direction
 * @property {FrameChoice} frames
 * @property {"weight" | "base"} side Which profile of a comparison sets the widths.
 * @property {number} focus A function, or -1.
 * @property {number} selected A function, or -1.
 * @property {Span} window The time that the timeline spans.
 * @property {"functions" | "regions"} table
 * @property {"source" | "calls"} detail
 * @property {string} query
 * @property {boolean} dark
 */

/** @typedef {Selection & ViewState} State */

/**
 * @template T
 * @param {() => unknown[]} inputs
 * @param {() => T} compute
 * @returns {() => T} Calls `compute` again only when an input has changed.
 */
export function memo(inputs, compute) {
  /** @type {{inputs: unknown[], value: T} | null} */
  let last = null;
  return () => {
    const current = inputs();
    if (!last || last.inputs.some((input, index) => input !== current[index])) {
      last = { inputs: current, value: compute() };
    }
    return last.value;
  };
}

export class Store {
  /** @type {(() => void)[]} */
  #watchers = [];

  /** @type {State} */
  state = {
    range: null,
    threads: null,
    region: -1,
    activity: "all",
    direction: "top-down",
    frames: "all",
    side: "weight",
    focus: -1,
    selected: -1,
    window: { start: 0, end: 0 },
    table: "functions",
    detail: "source",
    query: "",
    dark: false,
  };

  /** @param {Profile} profile */
  constructor(profile) {
    const { state } = this;
    state.window = wholeRun(profile);
    this.profile = profile;
    this.functionCount = profile.functions.name.length;
    this.hasWaiting = profile.samples.waiting.includes(1);
    this.stackOrder = memo(
      () => [],
      () => new Preorder(profile.stacks.parent),
    );
    this.tree = memo(
      () => [state.frames, state.focus],
      () => buildCallTree(profile, state.frames, state.focus),
    );
    this.byStack = memo(
      () => [state.range, state.threads, state.region, state.activity],
      () => weighStacks(profile, state),
    );
    this.weighed = memo(
      () => [this.tree(), this.byStack()],
      () => weighTree(this.tree(), this.byStack()),
    );
    this.byFunction = memo(
      () => [this.weighed()],
      () => functionCosts(this.weighed(), this.functionCount),
    );
    this.stackCosts = memo(
      () => [this.tree(), this.byStack()],
      () => stackCosts(profile, this.tree(), this.byStack()),
    );
    this.matchedNodes = memo(
      () => [this.tree(), this.matches()],
      () => nodesThrough(this.tree(), this.matches()),
    );
    this.matches = memo(
      () => [state.query],
      () => matchFunctions(profile, state.query),
    );
  }

  /** @returns {number} The weight that every share on the page is a share of. */
  whole() {
    return this.weighed().total.weight[0];
  }

  /** @param {Partial<State>} changes */
  update(changes) {
    Object.assign(this.state, changes);
    for (const watcher of this.#watchers) watcher();
  }

  /**
   * Calls `show` now, and whenever an input has changed.
   * @param {() => unknown[]} inputs
   * @param {() => void} show
   */
  watch(inputs, show) {
    const watcher = memo(inputs, show);
    this.#watchers.push(watcher);
    watcher();
  }
}
