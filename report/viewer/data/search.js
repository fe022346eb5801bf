/** @import { Profile } from "./profile.js" */

/**
 * A query matches a name as plain text or as a regular expression, so both `operator[]` and `alloc|free` work. Case
 * matters only if the query has a capital.
 * @param {Profile} profile
 * @param {string} query
 * @returns {Uint8Array | null} 1 for each function that matches; null for an empty query.
 */
export function matchFunctions({ functions }, query) {
  if (query === "") return null;
  const anyCase = query === query.toLowerCase();
  const pattern = compilePattern(query, anyCase);
  return Uint8Array.from(functions.name, (name) =>
    (anyCase ? name.toLowerCase() : name).includes(query) || pattern?.test(name) ? 1 : 0,
  );
}

/**
 * @param {string} query
 * @param {boolean} anyCase
 * @returns {RegExp | null} Null if it is no expression, or one such as `alloc|` that matches everything.
 */
function compilePattern(query, anyCase) {
  try {
    const pattern = new RegExp(query, anyCase ? "i" : "");
    return pattern.test("") ? null : pattern;
  } catch {
    return null;
  }
}
