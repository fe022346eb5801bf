// The search box, and what it says of the matches.

import { compilePattern } from "../data/search.js";
import { byId, onKeys } from "../util/dom.js";
import { countOf, formatShare, formatWeight } from "../util/format.js";
import { frameChoiceLabel } from "./toolbar.js";
/** @import { Store } from "../data/store.js" */

/**
 * @param {Store} store
 * @param {(step: number) => void} visitMatch
 */
export function connectSearch(store, visitMatch) {
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  let typing = Symbol();
  input.addEventListener("focus", () => (typing = Symbol()));
  input.addEventListener("input", () => store.update({ query: input.value }, typing));
  onKeys(input, {
    Enter: (event) => visitMatch(event.shiftKey ? -1 : 1),
    Escape: () => {
      store.update({ query: "" });
      byId("flame").focus();
    },
  });
  store.watch(
    () => [store.state.query, store.weighed()],
    () => {
      if (input.value !== store.state.query) input.value = store.state.query;
      byId("matched").textContent = describeMatches(store);
    },
  );
}

/**
 * @param {Store} store
 * @returns {string} A stack counts once, however many of its frames match.
 */
function describeMatches(store) {
  const matches = store.matches();
  const matched = store.matchedNodes();
  if (!matches || !matched) return "";
  if (!matches.includes(1)) {
    const pattern = compilePattern(store.state.query, false);
    return pattern instanceof RegExp ? "No match" : `No match as text, and not a valid pattern: ${pattern}`;
  }
  const { self } = store.weighed();
  const { total } = store.byFunction();
  const count = matches.filter((match, func) => match && total.weight[func] + total.base[func] > 0).length;
  const onStacks = store.state.frames === "all" ? null : store.functionsOnStacks();
  const hidden = onStacks ? matches.filter((match, func) => match && onStacks[func]).length - count : 0;
  const hider = `hidden by “${frameChoiceLabel(store)}”`;
  if (count === 0) return hidden > 0 ? `${countOf(hidden, "function")}, ${hider}` : "No match within the filters";

  let weight = 0;
  for (let node = 0; node < matched.length; node++) weight += self.weight[node] * matched[node];
  const share = `${formatShare(weight, store.whole())} (${formatWeight(weight, store.profile.unit)})`;
  return `${share} in ${countOf(count, "function")}${hidden > 0 ? `; ${hidden} more ${hider}` : ""}`;
}
