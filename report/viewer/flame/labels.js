/** Fits names into boxes. The end of a path says most, so its start goes first: `a::b::c`, `b::c`, `c`. */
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

/**
 * @param {string} name
 * @returns {string[]} The name, and then the name from its last but one and its last component on.
 */
function shorterForms(name) {
  if (name.includes("+0x")) return [name];
  const starts = [];
  let nesting = 0;
  for (const { 0: token, index } of name.matchAll(/[<([]|(?<!-)>|[)\]]|::(?=[\p{L}_~])|\.(?=\p{L})| /gu)) {
    if ("<([".includes(token)) nesting++;
    else if (">)]".includes(token)) nesting--;
    else if (nesting === 0 && token === " ") break;
    else if (nesting === 0) starts.push(index + token.length);
  }
  return [name, ...starts.slice(-2).map((start) => name.slice(start))];
}
