// The flame graph's zoom, cursor and drawing loop. Its mouse and keyboard are in input.js.

import { functionName } from "../data/profile.js";
import { memo } from "../data/store.js";
import { byId, clamp, freshContext } from "../util/dom.js";
import { Palette } from "../util/palette.js";
import { bottomUpBoxes, topDownBoxes, widestPath } from "./boxes.js";
import { boxStatus } from "./describe.js";
import { Layout, ROW_HEIGHT } from "./layout.js";
import { Painter } from "./paint.js";
/** @import { Span } from "../data/selection.js" */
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

    let { direction } = state;
    store.watch(
      () => [this.root()],
      () => {
        this.#adoptRoot(direction === state.direction);
        direction = state.direction;
      },
    );
    store.watch(
      () => [store.matches(), state.selected, state.dark],
      () => this.redraw(),
    );
    this.scroller.addEventListener("scroll", () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(this.scroller);
  }

  /** @param {Box} box */
  zoomTo(box) {
    this.#widen(box);
    this.#scrollToZoomed = true;
  }

  /** @param {Box} box */
  #widen(box) {
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const deep = this.scroller.scrollTop > DEEPEST_ANIMATED_ROW * ROW_HEIGHT;
    const from = this.view;
    this.#setView(box, box);
    if (!still && !deep) this.#animation = { from, started: performance.now() };
  }

  /**
   * Shows any part of the graph, whether a box or not.
   * @param {number} start
   * @param {number} size
   */
  panTo(start, size) {
    const root = this.root();
    size = clamp(size, Math.min(1, root.size), root.size);
    start = clamp(start, 0, root.size - size);
    this.#setView(root, { start, end: start + size });
  }

  /**
   * Puts the cursor on a box, brings it into view and selects its function.
   * @param {Box} box
   */
  moveTo(box) {
    this.cursor = box;
    this.#scrollToZoomed &&= box === this.zoomed;
    const size = this.target.end - this.target.start;
    const outside = box.end <= this.target.start || box.start >= this.target.end;
    if (outside || (box.size / size) * this.scroller.clientWidth < 2) this.#widen(this.#roomyAncestor(box));
    this.#setRowCount(Math.max(this.layout().rows.length, box.depth + 1));
    const top = box.depth * ROW_HEIGHT;
    const { scroller } = this;
    scroller.scrollTop = clamp(scroller.scrollTop, top + 3 * ROW_HEIGHT - scroller.clientHeight, top);
    this.#showStatus();
    this.redraw();
    if (box.func >= 0) this.store.update({ selected: box.func });
  }

  /**
   * Selects a function, and moves the cursor to its widest box if it has one.
   * @param {number} func
   */
  reveal(func) {
    const { store } = this;
    const { direction, side } = store.state;
    const box = this.root().follow(direction === "top-down" ? widestPath(store.weighed(), side, func) : [func]);
    if (box.func === func) return this.moveTo(box);
    this.cursor = null;
    this.#showStatus();
    store.update({ selected: func });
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

  /** @param {boolean} keepPlace */
  #adoptRoot(keepPlace) {
    const limit = !keepPlace ? 0 : this.store.state.direction === "top-down" ? Infinity : DEEPEST_KEPT_CALLER;
    const zoomed = this.root().follow(this.zoomed.path().slice(0, limit));
    const cursor = this.cursor && this.root().follow(this.cursor.path().slice(0, limit));
    this.cursor = cursor?.func === this.cursor?.func ? cursor : null;
    this.hovered = null;
    if (!keepPlace) this.scroller.scrollTop = 0;
    byId("flame-empty").hidden = this.root().size > 0;
    this.#setView(zoomed, zoomed);
  }

  /**
   * @param {Box} zoomed
   * @param {Span} view
   */
  #setView(zoomed, view) {
    this.zoomed = zoomed;
    this.target = this.view = view;
    this.#animation = null;
    this.#scrollToZoomed = false;
    const reset = byId("zoom");
    reset.hidden = view.end - view.start >= this.root().size && !zoomed.parent;
    reset.children[0].textContent = zoomed.parent ? `Zoom: ${functionName(this.store.profile, zoomed.func)}` : "Zoom";
    this.#showStatus();
    this.redraw();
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
    this.#advanceAnimation();
    const { scroller } = this;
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
