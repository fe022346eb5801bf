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
  const compiled = compilePattern(query, anyCase);
  // One such as `alloc|` matches everything, and is on its way to being another.
  const pattern = compiled instanceof RegExp && !compiled.test("") ? compiled : null;
  return Uint8Array.from(functions.name, (name) =>
    (anyCase ? name.toLowerCase() : name).includes(query) || pattern?.test(name) ? 1 : 0,
  );
}

/**
 * @param {string} query
 * @param {boolean} anyCase
 * @returns {RegExp | string} The expression, or why the query is none.
 */
export function compilePattern(query, anyCase) {
  try {
    return new RegExp(query, anyCase ? "i" : "");
  } catch (error) {
    return String(error).replace(/.*: /s, "").toLowerCase();
  }
}
