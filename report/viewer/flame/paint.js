import { isNoise } from "../data/amounts.js";
import { Origin, functionName } from "../data/profile.js";
import { formatChange, formatShare } from "../util/format.js";
import { Labels } from "../util/labels.js";
import { ROW_HEIGHT } from "./layout.js";
/** @import { Store } from "../data/store.js" */
/** @import { Palette } from "../util/palette.js" */
/** @import { Box } from "./boxes.js" */
/** @import { Layout } from "./layout.js" */

const LABEL_PADDING = 5;

/** @typedef {{zoomed: Box, cursor: Box | null, hovered: Box | null}} Marks */

export class Painter {
  #labels = new Labels();
  /** @type {string[]} */
  #colours = [];
  /** @type {CanvasPattern | string | null} */
  #waiting = null;

  /**
   * @param {Store} store
   * @param {Palette} palette
   */
  constructor(store, palette) {
    this.store = store;
    this.palette = palette;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Layout} layout
   * @param {{top: number, height: number}} viewport
   * @param {Marks} marks
   */
  paint(context, layout, { top, height }, marks) {
    const end = Math.min(layout.rows.length, Math.ceil((top + height) / ROW_HEIGHT));
    for (let depth = Math.max(0, Math.floor(top / ROW_HEIGHT)); depth < end; depth++) {
      const y = Math.round(depth * ROW_HEIGHT - top);
      for (const sliver of layout.rows[depth].slivers) {
        const [x, width] = layout.place(sliver);
        context.fillStyle = this.palette.line;
        context.fillRect(x, y, width > 2 ? width - 1 : width, ROW_HEIGHT - 1);
        context.fillStyle = this.palette.muted;
        const label = `${sliver.count.toLocaleString("en")} too narrow to show`;
        if (width > 170) context.fillText(label, x + LABEL_PADDING, y + ROW_HEIGHT / 2);
      }
      for (const box of layout.rows[depth].boxes) this.#paintBox(context, box, layout.place(box), y, marks);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Box} box
   * @param {[number, number]} place
   * @param {number} y
   * @param {Marks} marks
   */
  #paintBox(context, box, [x, fullWidth], y, marks) {
    const { palette, store } = this;
    const width = fullWidth - (fullWidth > 3 ? 1 : 0.5);
    const height = ROW_HEIGHT - 1;
    const matches = store.matches();
    const { waiting, ready, evidence, weight } = box.content.amount;
    const faded = (matches !== null && !matches[box.func]) || (evidence === 0 && store.weighed().total.evidence[0] > 0);

    context.globalAlpha = faded ? 0.22 : box.depth < marks.zoomed.depth ? 0.5 : 1;
    context.fillStyle = this.#colourOf(box);
    if (width > 8) {
      context.beginPath();
      context.roundRect(x, y, width, height, 2.5);
      context.fill();
    } else {
      context.fillRect(x, y, width, height);
    }
    if (ready > 0) {
      context.globalAlpha = 0.55;
      context.fillStyle = palette.surface;
      context.fillRect(x + width * (1 - (waiting + ready) / weight), y, (width * ready) / weight, height);
    }
    context.globalAlpha = 1;
    if (waiting > 0) {
      context.fillStyle = this.#waiting ??= palette.stripes(context, palette.surface, [0.35, 0.72]);
      context.fillRect(x + width * (1 - waiting / weight), y, (width * waiting) / weight, height);
    }

    context.fillStyle = faded ? palette.muted : palette.text;
    this.#paintLabel(context, box, x + LABEL_PADDING, y + ROW_HEIGHT / 2, width - 2 * LABEL_PADDING);

    const sameFunction = box.func >= 0 && box.func === store.state.selected;
    if (box === marks.cursor || box === marks.hovered || sameFunction) {
      const thickness = box === marks.cursor ? 2 : 1;
      context.strokeStyle = palette.text;
      context.lineWidth = thickness;
      context.beginPath();
      context.roundRect(x + thickness / 2, y + thickness / 2, Math.max(0, width - thickness), height - thickness, 2);
      context.stroke();
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Box} box
   * @param {number} x
   * @param {number} y
   * @param {number} room
   */
  #paintLabel(context, box, x, y, room) {
    const { profile } = this.store;
    const name = functionName(profile, box.func);
    const label = this.#labels.fit(context, name, room);
    if (label === "") return;
    context.fillText(label, x, y, room);

    const { amount } = box.content;
    if (room < 110 || (profile.base ? isNoise(amount) : box.size === box.parent?.size)) return;
    const figure = profile.base ? formatChange(amount, profile.unit) : formatShare(amount.weight, this.store.whole());
    const figureWidth = context.measureText(figure).width;
    if (context.measureText(label).width + figureWidth + 10 > room) return;
    context.globalAlpha = 0.66;
    context.fillText(figure, x + room - figureWidth, y);
    context.globalAlpha = 1;
  }

  /**
   * @param {Box} box
   * @returns {string}
   */
  #colourOf({ func, content }) {
    const { functions, base } = this.store.profile;
    if (base) return this.palette.ofChange(content.amount);
    if (func < 0) return this.palette.ofFunction(Origin.marker, "");
    return (this.#colours[func] ??= this.palette.ofFunction(functions.origin[func], functions.name[func]));
  }
}
