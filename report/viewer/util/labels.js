import { shorterForms } from "./names.js";

/** Fits names into boxes on a canvas. */
export class Labels {
  /** @type {Map<string, {text: string, width: number}[]>} */
  #forms = new Map();

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {string} name
   * @param {number} room In pixels.
   * @returns {string} Empty if nothing useful fits.
   */
  fit(context, name, room) {
    if (room < 18) return "";
    let forms = this.#forms.get(name);
    if (!forms) {
      forms = shorterForms(name).map((text) => ({ text, width: context.measureText(text).width }));
      this.#forms.set(name, forms);
    }
    const whole = forms.find((form) => form.width <= room);
    if (whole) return whole.text;
    const { text, width } = forms[forms.length - 1];
    const length = Math.floor((text.length * (room - 10)) / width);
    return length < 2 ? "" : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
  }
}
