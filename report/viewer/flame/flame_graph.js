// The flame graph's zoom, cursor and drawing loop. Its mouse and keyboard are in input.js.

import { functionName } from "../data/profile.js";
import { memo } from "../data/store.js";
import { byId, clamp, freshContext } from "../util/dom.js";
import { Palette } from "../util/palette.js";
import { bottomUpBoxes, topDownBoxes, widestPath } from "./boxes.js";
import { boxStatus } from "./describe.js";
import { Layout, ROW_HEIGHT } from "./layout.js";
import { Painter } from "./paint.js";
/** @import { Span } from "../data/profile.js" */
/** @import { Store } from "../data/store.js" */
/** @import { Box } from "./boxes.js" */

const ZOOM_MILLISECONDS = 180;
const LAYOUT_MILLISECONDS_A_FRAME = 8;
/** Each step of an animation lays out again from the root, which is too slow for the far end of a deep stack. */
const DEEPEST_ANIMATED_ROW = 300;
/** A path is followed in one go, and each bottom-up row costs a pass over its stacks. */
const DEEPEST_KEPT_CALLER = 200;

export class FlameGraph {
  scroller = byId("flame");
  canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
  /** @type {Box | null} */
  cursor = null;
  /** @type {Box | null} */
  hovered = null;
  /** @type {{from: Span, started: number} | null} */
  #animation = null;
  #drawPending = false;
  #scrollToZoomed = false;
  /** @type {{root: Box, direction: string, zoom: number[], pan: Span | null, cursor: number[] | null} | null} */
  #followed = null;

  /** @param {Store} store */
  constructor(store) {
    const { state } = store;
    this.store = store;
    this.root = memo(
      () => [store.weighed(), state.direction, state.side],
      () => (state.direction === "top-down" ? topDownBoxes : bottomUpBoxes)(store.weighed(), state.side),
    );
    this.zoomed = this.root();
    /** @type {Span} Where the view is going. */
    this.target = this.zoomed;
    /** @type {Span} Where the view is. */
    this.view = this.zoomed;
    this.layout = memo(
      () => [this.root(), this.view, this.scroller.clientWidth],
      () => new Layout(this.root(), this.view, this.scroller.clientWidth),
    );
    this.painter = memo(
      () => [state.dark],
      () => new Painter(store, new Palette(state.dark)),
    );

    store.watch(
      () => [this.root(), state.zoom, state.pan, state.cursor],
      () => this.#followState(),
    );
    store.watch(
      () => [store.matches(), state.selected, state.dark],
      () => this.redraw(),
    );
    this.scroller.addEventListener("scroll", () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(this.scroller);
  }

  /**
   * @param {Box} box
   * @param {unknown} [gesture]
   */
  zoomTo(box, gesture) {
    this.store.update({ zoom: box.path(), pan: null }, gesture);
  }

  /**
   * Shows any part of the graph, whether a box or not.
   * @param {number} start
   * @param {number} size
   */
  panTo(start, size) {
    const whole = this.root().size;
    size = clamp(size, Math.min(1, whole), whole);
    start = clamp(start, 0, whole - size);
    const pan = size < whole ? { start: start / whole, end: Math.min(1, (start + size) / whole) } : null;
    this.store.update({ zoom: [], pan }, "pan");
  }

  /**
   * Puts the cursor on a box, brings it into view and selects its function.
   * @param {Box} box
   * @param {unknown} [gesture]
   */
  moveTo(box, gesture) {
    const size = this.target.end - this.target.start;
    const outside = box.end <= this.target.start || box.start >= this.target.end;
    const needsRoom = outside || (box.size / size) * this.scroller.clientWidth < 2;
    const zoom = needsRoom ? { zoom: this.#roomyAncestor(box).path(), pan: null } : {};
    this.store.update({ ...zoom, cursor: box.path(), ...(box.func >= 0 ? { selected: box.func } : {}) }, gesture);
  }

  /**
   * Selects a function, and moves the cursor to its widest box if it has one: by evidence, if a finding is chosen.
   * @param {number} func
   * @param {unknown} [gesture]
   */
  reveal(func, gesture) {
    const { store } = this;
    const { direction, side } = store.state;
    const column = side === "weight" && store.byFunction().total.evidence[func] > 0 ? "evidence" : side;
    const box = this.root().follow(direction === "top-down" ? widestPath(store.weighed(), column, func) : [func]);
    if (box.func === func) this.moveTo(box, gesture);
    else store.update({ selected: func, cursor: null }, gesture);
  }

  redraw() {
    if (this.#drawPending) return;
    this.#drawPending = true;
    this.scroller.ariaBusy = "true";
    requestAnimationFrame(() => this.#draw());
  }

  /**
   * @param {Box} box
   * @returns {Box} Its outermost ancestor in which it is wide enough to read.
   */
  #roomyAncestor(box) {
    let ancestor = box;
    while (ancestor.parent && ancestor.parent.size < box.size * 50) ancestor = ancestor.parent;
    return ancestor;
  }

  /** Finds the boxes that the state names. A path that leads nowhere in this graph is cut short in the state. */
  #followState() {
    const { state } = this.store;
    const root = this.root();
    const before = this.#followed;
    const isNewGraph = before?.root !== root;
    /** @type {(path: number[], old: number[] | null | undefined) => Box} */
    const follow = (path, old) =>
      root.follow(
        isNewGraph && path === old && state.direction === "bottom-up" ? path.slice(0, DEEPEST_KEPT_CALLER) : path,
      );
    if (isNewGraph) {
      this.hovered = null;
      byId("flame-empty").hidden = root.size > 0;
    }
    if (before?.direction !== state.direction) this.scroller.scrollTop = 0;

    if (isNewGraph || before.zoom !== state.zoom || before.pan !== state.pan) {
      const zoomed = state.pan ? root : follow(state.zoom, before?.zoom);
      if (zoomed.depth < state.zoom.length) state.zoom = zoomed.path();
      this.#setView(zoomed, !isNewGraph && !state.pan);
      this.#scrollToZoomed = !state.pan && before?.zoom !== state.zoom;
    }
    if (isNewGraph || before.cursor !== state.cursor) {
      const cursor = state.cursor && follow(state.cursor, before?.cursor);
      this.cursor = cursor && cursor.depth === state.cursor?.length ? cursor : null;
      if (!this.cursor) state.cursor = null;
      else if (before?.cursor !== state.cursor) this.#scrollTo(this.cursor);
    }
    this.#followed = { root, direction: state.direction, zoom: state.zoom, pan: state.pan, cursor: state.cursor };
    this.#showStatus();
    this.redraw();
  }

  /**
   * @param {Box} zoomed
   * @param {boolean} mayAnimate
   */
  #setView(zoomed, mayAnimate) {
    const { pan } = this.store.state;
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const deep = this.scroller.scrollTop > DEEPEST_ANIMATED_ROW * ROW_HEIGHT;
    this.#animation = mayAnimate && !still && !deep ? { from: this.view, started: performance.now() } : null;
    this.zoomed = zoomed;
    this.target = this.view = pan ? { start: pan.start * zoomed.size, end: pan.end * zoomed.size } : zoomed;
    const reset = byId("zoom");
    reset.hidden = !pan && !zoomed.parent;
    reset.children[0].textContent = zoomed.parent ? `Zoom: ${functionName(this.store.profile, zoomed.func)}` : "Zoom";
  }

  /** @param {Box} box */
  #scrollTo(box) {
    const { scroller } = this;
    this.#scrollToZoomed &&= box === this.zoomed;
    this.#setRowCount(Math.max(this.layout().rows.length, box.depth + 1));
    const top = box.depth * ROW_HEIGHT;
    scroller.scrollTop = clamp(scroller.scrollTop, top + 3 * ROW_HEIGHT - scroller.clientHeight, top);
  }

  #showStatus() {
    byId("flame-status").replaceChildren(...boxStatus(this.store, this.cursor ?? this.zoomed));
  }

  /** @param {number} rows */
  #setRowCount(rows) {
    byId("flame-extent").style.height = `${rows * ROW_HEIGHT}px`;
  }

  #advanceAnimation() {
    if (!this.#animation) return;
    const { from, started } = this.#animation;
    const { start, end } = this.target;
    const left = Math.max(0, 1 - (performance.now() - started) / ZOOM_MILLISECONDS) ** 3;
    this.view = { start: start + (from.start - start) * left, end: end + (from.end - end) * left };
    if (left === 0) this.#animation = null;
  }

  #draw() {
    this.#drawPending = false;
    const { scroller } = this;
    if (!scroller.isConnected) return;
    this.#advanceAnimation();
    const layout = this.layout();
    const bottom = scroller.scrollTop + scroller.clientHeight;
    const laidOut = layout.extend(bottom, performance.now() + LAYOUT_MILLISECONDS_A_FRAME);
    // Until the layout is final, the graph only grows: shrinking it would lose the scroll position.
    const settled = laidOut && !this.#animation;
    if (settled || layout.rows.length * ROW_HEIGHT > scroller.scrollHeight) this.#setRowCount(layout.rows.length);
    if (settled && this.#scrollToZoomed) {
      this.#scrollToZoomed = false;
      const top = this.zoomed.depth * ROW_HEIGHT;
      scroller.scrollTop = clamp(scroller.scrollTop, top - scroller.clientHeight / 2, top);
    }

    const context = freshContext(this.canvas, layout.width, scroller.clientHeight);
    this.painter().paint(context, layout, { top: scroller.scrollTop, height: scroller.clientHeight }, this);
    if (settled) scroller.ariaBusy = "false";
    else this.redraw();
  }
}
