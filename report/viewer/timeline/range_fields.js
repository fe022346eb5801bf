// Typing the ends of the range.

import { formatMoment, parseMoment, snapRange } from "../data/times.js";
import { byId, onKeys } from "../util/dom.js";
/** @import { Store } from "../data/store.js" */

/** @param {Store} store */
export function connectRangeFields(store) {
  const { profile, state } = store;
  const { span } = profile;
  /** @type {("start" | "end")[]} */
  const ends = ["start", "end"];
  /** @type {(end: string) => HTMLInputElement} */
  const fieldOf = (end) => /** @type {HTMLInputElement} */ (byId(`range-${end}`));
  const show = () => {
    byId("range-problem").textContent = "";
    for (const end of ends) {
      fieldOf(end).placeholder = formatMoment(profile, span[end]);
      fieldOf(end).value = state.range ? formatMoment(profile, state.range[end]) : "";
      fieldOf(end).ariaInvalid = null;
    }
  };
  store.watch(() => [state.range], show);

  /** @type {(end: "start" | "end") => string} Returns what is wrong, if anything. */
  const accept = (end) => {
    const typed = fieldOf(end).value;
    const time = typed.trim() === "" ? span[end] : parseMoment(profile, typed);
    if (time === null)
      return `“${typed}” is not a time. Write ${profile.origin === null ? "1.5 s, 200 ms" : "03:12:05"} or -10 s.`;
    const wanted = { ...(state.range ?? span), [end]: time };
    // The other end gives way, so that a later range can be typed from left to right.
    if (end === "start" && time >= wanted.end) wanted.end = span.end;
    const range = snapRange(profile, wanted);
    if (!range) {
      const [first, last] = ends.map((each) => formatMoment(profile, span[each]));
      return `The range must end after it starts, and lie between ${first} and ${last}.`;
    }
    const isWhole = range.start === span.start && range.end === span.end;
    const fits = range.start >= state.window.start && range.end <= state.window.end;
    store.update({ range: isWhole ? null : range, window: fits ? state.window : span });
    show();
    return "";
  };
  for (const end of ends) {
    fieldOf(end).addEventListener("change", () => {
      const problem = accept(end);
      byId("range-problem").textContent = problem;
      fieldOf(end).ariaInvalid = problem ? "true" : null;
    });
    onKeys(fieldOf(end), {
      Escape: () => {
        show();
        byId("track").focus();
      },
    });
  }
}
