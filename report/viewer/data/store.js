// The page's state, and everything derived from it. Views change the state and watch the parts that they show.

import { buildCallTree } from "./call_tree.js";
import { Preorder } from "./forest.js";
import { ThreadState } from "./profile.js";
import { matchFunctions } from "./search.js";
import { weighStacks } from "./selection.js";
import { functionCosts, functionsOnStacks, nodesThrough, stackCosts, weighTree } from "./statistics.js";
/** @import { FrameChoice } from "./call_tree.js" */
/** @import { Profile, Span } from "./profile.js" */
/** @import { Selection } from "./selection.js" */

/**
 * @typedef {object} ViewState
 * @property {"top-down" | "bottom-up"} direction
 * @property {FrameChoice} frames
 * @property {"weight" | "base"} side Which profile of a comparison sets the widths.
 * @property {string | null} focus The name of a function.
 * @property {number} finding Its number from 1, or 0.
 * @property {number[]} zoom The functions that lead to the box that fills the graph's width.
 * @property {Span | null} pan The part of the graph that shows after a free zoom, as fractions of its width.
 * @property {number[] | null} cursor The functions that lead to the box under the keyboard.
 * @property {number} selected A function, or -1.
 * @property {Span} window The time that the timeline spans.
 * @property {"functions" | "regions" | "labels"} table
 * @property {string} sort The title of a column, after "-" if reversed; empty for the usual order.
 * @property {"source" | "calls"} detail
 * @property {string} query
 * @property {boolean} dark The reader's choice, and no part of the view.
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

/**
 * @param {Profile} profile
 * @returns {Omit<State, "dark">}
 */
export function initialView({ span }) {
  return {
    range: null,
    threads: null,
    region: null,
    outside: false,
    labels: [],
    activity: "all",
    direction: "top-down",
    frames: "all",
    side: "weight",
    focus: null,
    finding: 0,
    zoom: [],
    pan: null,
    cursor: null,
    selected: -1,
    window: span,
    table: "functions",
    sort: "",
    detail: "source",
    query: "",
  };
}

export class Store {
  /** @type {(() => void)[]} */
  #watchers = [];
  /** @type {(gesture: unknown) => void} Called when all watchers have seen an update. */
  afterUpdate = () => {};

  /**
   * @param {Profile} profile
   * @param {boolean} dark
   */
  constructor(profile, dark) {
    /** @type {State} */
    const state = { ...initialView(profile), dark };
    this.state = state;
    this.profile = profile;
    this.functionCount = profile.functions.name.length;
    this.hasWaiting = profile.samples.state.includes(ThreadState.waiting);
    this.hasReady = profile.samples.state.includes(ThreadState.ready);
    this.stackOrder = memo(
      () => [],
      () => new Preorder(profile.stacks.parent),
    );
    this.tree = memo(
      () => [state.frames, state.focus],
      () => buildCallTree(profile, state.frames, state.focus, state.focus !== null),
    );
    this.withCallersOfFocus = memo(
      () => [this.weighed()],
      () => weighTree(buildCallTree(profile, state.frames, state.focus, false), this.byStack()),
    );
    this.functionsOnStacks = memo(
      () => [this.weighed()],
      () => functionsOnStacks(this),
    );
    this.byStack = memo(
      () => [state.range, state.threads, state.region, state.outside, state.labels, state.activity, state.finding],
      () => weighStacks(profile, state, state.finding),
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

  /**
   * @param {Partial<State>} changes
   * @param {unknown} [gesture] Updates in a row that have the same one are one step for Back.
   */
  update(changes, gesture) {
    const turns = changes.direction !== undefined && changes.direction !== this.state.direction;
    Object.assign(this.state, turns ? { zoom: [], pan: null, cursor: null } : {}, changes);
    for (const watcher of this.#watchers) watcher();
    this.afterUpdate(gesture);
  }

  /** Another metric's views have taken the place of this one's. */
  close() {
    this.#watchers = [];
    this.afterUpdate = () => {};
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
