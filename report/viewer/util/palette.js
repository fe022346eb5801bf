// Colours for the canvases. Hue tells the origin of the code, and a function keeps its shade wherever it appears.

import { isNoise } from "../data/amounts.js";
import { Origin } from "../data/profile.js";
import { hashText } from "./hash.js";
/** @import { Amount } from "../data/amounts.js" */

/** Hue, saturation and lightness, in the order of `Origin`. */
const ORIGIN_SHADES = {
  light: [
    [33, 96, 69],
    [203, 72, 77],
    [262, 52, 83],
    [220, 8, 84],
  ],
  dark: [
    [26, 70, 38],
    [205, 50, 35],
    [260, 30, 43],
    [220, 6, 31],
  ],
};

export class Palette {
  /** @param {boolean} dark */
  constructor(dark) {
    const style = getComputedStyle(document.documentElement);
    this.dark = dark;
    this.text = style.getPropertyValue("--text");
    this.muted = style.getPropertyValue("--muted");
    this.line = style.getPropertyValue("--line");
    this.faint = style.getPropertyValue("--faint");
    this.surface = style.getPropertyValue("--surface");
    this.heap = style.getPropertyValue("--heap");
    this.ready = style.getPropertyValue("--ready");
    this.shades = dark ? ORIGIN_SHADES.dark : ORIGIN_SHADES.light;
    this.origins = Object.values(Origin).map((origin) => this.#shade(origin, 0, dark ? 10 : -10));
  }

  /**
   * @param {number} origin
   * @param {string} name
   * @returns {string}
   */
  ofFunction(origin, name) {
    const hash = hashText(name);
    return this.#shade(origin, (hash % 9) - 4, ((hash >>> 8) % 7) - 3);
  }

  /**
   * @param {string} name
   * @returns {string}
   */
  ofRegion(name) {
    return `hsl(${75 + (hashText(name) % 110)} ${this.dark ? "35% 31%" : "48% 78%"})`;
  }

  /**
   * Red grew, blue shrank, and the larger the relative change, the stronger the colour.
   * @param {Amount} amount
   * @returns {string}
   */
  ofChange(amount) {
    if (isNoise(amount)) return this.#shade(Origin.marker, 0, this.dark ? -4 : 4);
    const strength = Math.abs(amount.weight - amount.base) / Math.max(amount.weight, amount.base);
    const hue = amount.weight > amount.base ? 6 : 212;
    return this.dark
      ? `hsl(${hue} ${30 + 42 * strength}% ${30 + 16 * strength}%)`
      : `hsl(${hue} 88% ${88 - 21 * strength}%)`;
  }

  /**
   * Stripes for the time in which a thread was blocked.
   * @param {CanvasRenderingContext2D} context
   * @param {string} colour
   * @param {[stripe: number, gap: number]} opacities
   * @returns {CanvasPattern | string}
   */
  stripes(context, colour, [stripe, gap]) {
    const tile = new OffscreenCanvas(6, 6);
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
    pen.fillStyle = colour;
    for (let y = 0; y < 6; y++) {
      for (let x = 0; x < 6; x++) {
        pen.globalAlpha = (x + y) % 6 < 2 ? stripe : gap;
        pen.fillRect(x, y, 1, 1);
      }
    }
    return context.createPattern(tile, "repeat") ?? this.faint;
  }

  /**
   * @param {number} origin
   * @param {number} hueShift
   * @param {number} lightnessShift
   * @returns {string}
   */
  #shade(origin, hueShift, lightnessShift) {
    const [hue, saturation, lightness] = this.shades[origin];
    return `hsl(${hue + hueShift} ${saturation}% ${lightness + lightnessShift}%)`;
  }
}
