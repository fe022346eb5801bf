/** @import { Span } from "../data/profile.js" */
/** @import { Box } from "./boxes.js" */

export const ROW_HEIGHT = 18;
const NARROWEST_BOX = 1.5;
/** Many callees of one deep stack are millions of boxes bottom-up. Past this many, rows wait for the reader to scroll. */
const MOST_EAGER_BOXES = 150_000;
const ROWS_AHEAD = 500;

/** @typedef {Span & {count: number}} Sliver Neighbours that are too narrow to draw one by one. */
/** @typedef {{boxes: Box[], slivers: Sliver[]}} Row */

/** The boxes that can be seen at one zoom, row by row. Its cost follows the screen's size, not the profile's. */
export class Layout {
  #boxCount = 0;

  /**
   * @param {Box} root
   * @param {Span} view The part of the root's width that fills the canvas.
   * @param {number} width In pixels.
   */
  constructor(root, view, width) {
    this.view = view;
    this.width = width;
    this.scale = width / (view.end - view.start);
    /** @type {Row[]} */
    this.rows = root.size > 0 ? [{ boxes: [root], slivers: [] }] : [];
    this.finished = root.size === 0;
  }

  /**
   * Adds rows.
   * @param {number} bottom How far down the reader is looking, in pixels.
   * @param {number} deadline As `performance.now()`.
   * @returns {boolean} False if the time ran out first.
   */
  extend(bottom, deadline) {
    const wanted = bottom / ROW_HEIGHT + ROWS_AHEAD;
    while (!this.finished && (this.#boxCount < MOST_EAGER_BOXES || this.rows.length < wanted)) {
      if (performance.now() > deadline) return false;
      /** @type {Row} */
      const row = { boxes: [], slivers: [] };
      for (const box of this.rows[this.rows.length - 1].boxes) this.#addChildren(box, row);
      if (row.boxes.length + row.slivers.length > 0) this.rows.push(row);
      else this.finished = true;
      this.#boxCount += row.boxes.length;
    }
    return true;
  }

  /**
   * @param {Span} span
   * @returns {[left: number, width: number]} In pixels, cut to the canvas.
   */
  place(span) {
    const left = Math.max(0, (span.start - this.view.start) * this.scale);
    return [left, Math.min(this.width, (span.end - this.view.start) * this.scale) - left];
  }

  /**
   * @param {number} x
   * @param {number} y From the top of the first row.
   * @returns {Box | null}
   */
  boxAt(x, y) {
    const position = this.view.start + x / this.scale;
    const row = this.rows[Math.floor(y / ROW_HEIGHT)];
    return row?.boxes.find((box) => box.start <= position && position < box.end) ?? null;
  }

  /**
   * @param {Box} box
   * @param {Row} row
   */
  #addChildren(box, row) {
    const children = box.children();
    for (const [index, child] of children.entries()) {
      if (child.start >= this.view.end) return;
      if (child.size * this.scale < NARROWEST_BOX) {
        const { end } = children[children.length - 1];
        if (end > this.view.start) row.slivers.push({ start: child.start, end, count: children.length - index });
        return;
      }
      if (child.end > this.view.start) row.boxes.push(child);
    }
  }
}
