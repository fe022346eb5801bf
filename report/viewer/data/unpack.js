// Reads the columns of numbers that report/write/html/packed_column.h writes, which also describes them.

const FIRST_FINAL = 63;
const FIRST_CONTINUED = 95;
const BACKSLASH_DIGIT = 29;

/**
 * @template {Int32Array | Float64Array} Column
 * @param {string} text
 * @param {{new (length: number): Column}} Kind
 * @returns {Column}
 */
export function unpack(text, Kind) {
  const codes = new TextEncoder().encode(text);
  let count = 0;
  for (let at = 0; at < codes.length; at++) count += codes[at] < FIRST_CONTINUED ? 1 : 0;
  const values = new Kind(count);
  // Times and bytes outgrow the 32 bits of JavaScript's shifts.
  for (let at = 0, row = 0, value = 0; at < codes.length; row++) {
    const isNegative = (digit(codes[at]) & 1) === 1;
    let doubled = 0;
    let scale = 1;
    for (; codes[at] >= FIRST_CONTINUED; scale *= 32) doubled += (codes[at++] - FIRST_CONTINUED) * scale;
    doubled += digit(codes[at++]) * scale;
    value += isNegative ? -(doubled + 1) / 2 : doubled / 2;
    values[row] = value;
  }
  return values;
}

/**
 * @param {number} code
 * @returns {number}
 */
function digit(code) {
  return code < FIRST_FINAL ? BACKSLASH_DIGIT : (code - FIRST_FINAL) & 31;
}
