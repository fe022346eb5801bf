// Choosing a range of time, by dragging or from the keyboard.

import { snapRange } from "../data/times.js";
import { byId, clamp, onDrag, onKeys } from "../util/dom.js";
/** @import { Span } from "../data/profile.js" */
/** @import { Store } from "../data/store.js" */

const SHORTEST_DRAG_PIXELS = 4;
const KEY_STEPS = 20;
/** If the page takes longer than this to follow a drag, it waits for the drag's end. */
const LIVE_UPDATE_MILLISECONDS = 40;

/**
 * @param {MouseEvent} pointer
 * @param {Span} view
 * @returns {number}
 */
export function timeAt(pointer, view) {
  const { left, width } = byId("track").getBoundingClientRect();
  return view.start + clamp((pointer.clientX - left) / width, 0, 1) * (view.end - view.start);
}

/** @param {Store} store */
export function connectRange(store) {
  const { profile, state } = store;
  const track = byId("track");

  let slow = false;
  onDrag(track, (first, now, done) => {
    const [start, end] = [timeAt(first, state.window), timeAt(now, state.window)].sort((a, b) => a - b);
    const range =
      Math.abs(now.clientX - first.clientX) >= SHORTEST_DRAG_PIXELS ? snapRange(profile, { start, end }) : null;
    if (slow && !done) return showRange(range, state.window);
    const started = performance.now();
    store.update({ range }, first);
    if (range) slow = performance.now() - started > LIVE_UPDATE_MILLISECONDS;
    showRange(range, state.window);
  });

  /** @type {(direction: number, resize: boolean) => void} */
  const step = (direction, resize) => {
    const length =
      Math.max(1, Math.round((state.window.end - state.window.start) / KEY_STEPS / profile.slice)) * profile.slice;
    store.update({ range: snapRange(profile, stepRange(state.range, state.window, direction * length, resize)) });
  };
  const magnify = () => store.update({ window: state.range ?? profile.span });
  onKeys(track, {
    ArrowLeft: (event) => step(-1, event.shiftKey),
    ArrowRight: (event) => step(1, event.shiftKey),
    Enter: magnify,
    Backspace: () => store.update({ window: profile.span }),
  });
  byId("magnify").addEventListener("click", () =>
    canMagnify(store) ? magnify() : store.update({ window: profile.span }),
  );

  store.watch(
    () => [state.range, state.window],
    () => {
      showRange(state.range, state.window);
      const magnified = !isSame(state.window, profile.span);
      byId("magnify").hidden = !canMagnify(store) && !magnified;
      byId("magnify").textContent = canMagnify(store) ? "Magnify" : "Whole run";
    },
  );
}

/**
 * @param {Store} store
 * @returns {boolean}
 */
function canMagnify({ state }) {
  return state.range !== null && !isSame(state.range, state.window);
}

/**
 * @param {Span} a
 * @param {Span} b
 * @returns {boolean}
 */
function isSame(a, b) {
  return a.start === b.start && a.end === b.end;
}

/**
 * @param {Span | null} range
 * @param {Span} view
 * @param {number} shift
 * @param {boolean} resize Moves the end alone.
 * @returns {Span}
 */
function stepRange(range, view, shift, resize) {
  const step = Math.abs(shift);
  if (!range) return shift > 0 ? { ...view, end: view.start + step } : { ...view, start: view.end - step };
  if (resize) return { ...range, end: Math.min(view.end, Math.max(range.end + shift, range.start + step)) };
  const allowed = clamp(shift, view.start - range.start, view.end - range.end);
  return { start: range.start + allowed, end: range.end + allowed };
}

/**
 * @param {Span | null} range
 * @param {Span} view
 */
function showRange(range, view) {
  const marker = byId("range");
  marker.hidden = range === null;
  if (!range) return;
  const scale = 100 / (view.end - view.start);
  marker.style.left = `${(range.start - view.start) * scale}%`;
  marker.style.width = `${(range.end - range.start) * scale}%`;
}
