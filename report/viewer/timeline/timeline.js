// One lane a thread, under a ruler. Choosing a range is in range.js.

import { button, byId, element, freshContext } from "../util/dom.js";
import { formatWeight } from "../util/format.js";
import { Palette } from "../util/palette.js";
import { fillColumns, makeLanes } from "./lanes.js";
import { fullestColumn, paintActivity, paintHeap, paintRegions, paintRuler } from "./tracks.js";
/** @import { Store } from "../data/store.js" */
/** @import { Lane } from "./lanes.js" */

const RULER_HEIGHT = 20;
const HEAP_HEIGHT = 44;
const ACTIVITY_HEIGHT = 20;
const REGIONS_HEIGHT = 16;
const LANE_GAP = 2;
export const COLUMN_WIDTH = 4;

export class Timeline {
  /** @param {Store} store */
  constructor(store) {
    const { profile, state } = store;
    this.store = store;
    this.lanes = makeLanes(profile);
    this.heapPeak = profile.heap.bytes.reduce((peak, bytes) => Math.max(peak, bytes), 0);
    this.lanesTop = this.heapPeak > 0 ? HEAP_HEIGHT + LANE_GAP : 0;
    this.#addLabels();

    const track = byId("track");
    let width = track.clientWidth;
    store.watch(
      () => [
        width,
        state.window,
        state.dark,
        state.region,
        state.outside,
        state.labels,
        state.finding,
        state.activity,
        state.threads,
        store.tree(),
        store.matches(),
      ],
      () => width > 0 && this.#paint(width),
    );
    new ResizeObserver(() => {
      width = track.clientWidth;
      store.update({});
    }).observe(track);
  }

  /**
   * @param {number} y
   * @returns {Lane | undefined} None over the heap.
   */
  laneAt(y) {
    let bottom = this.lanesTop;
    return y < bottom ? undefined : (this.lanes.find((lane) => y < (bottom += laneHeight(lane))) ?? this.lanes.at(-1));
  }

  #addLabels() {
    const { store } = this;
    const labels = byId("lane-labels");
    /** @type {(name: string, detail: string, figure: string) => HTMLElement[]} */
    const texts = (name, detail, figure) => [
      element("span", { class: "clip" }, name, " ", element("small", {}, detail)),
      element("span", { class: "muted" }, figure),
    ];
    if (this.heapPeak > 0) {
      const label = element("div", {}, ...texts("Live heap", "peak", formatWeight(this.heapPeak, "bytes")));
      label.style.height = `${this.lanesTop}px`;
      labels.append(label);
    }
    const buttons = this.lanes.map((lane) => {
      const label = button(
        { title: `${lane.name} ${lane.detail}\nClick to show only this thread; with Shift, to add it.` },
        (event) => this.#toggle(lane, event.shiftKey || event.ctrlKey || event.metaKey),
        ...texts(lane.name, lane.detail, formatWeight(lane.weight, store.profile.unit)),
      );
      label.style.height = `${laneHeight(lane)}px`;
      return label;
    });
    labels.append(...buttons);
    store.watch(
      () => [store.state.threads],
      () => this.lanes.forEach((lane, index) => (buttons[index].ariaPressed = String(this.#isChosen(lane)))),
    );
  }

  /**
   * @param {Lane} lane
   * @returns {boolean}
   */
  #isChosen(lane) {
    return this.store.state.threads?.has(this.store.profile.threads[lane.threads[0]].tid) ?? false;
  }

  /**
   * @param {Lane} lane
   * @param {boolean} keepOthers
   */
  #toggle(lane, keepOthers) {
    const others = this.lanes.filter((other) => other !== lane && this.#isChosen(other));
    const remove = this.#isChosen(lane) && (keepOthers || others.length === 0);
    const chosen = [...(keepOthers ? others : []), ...(remove ? [] : [lane])];
    const ids = chosen.flatMap((each) => each.threads.map((thread) => this.store.profile.threads[thread].tid));
    this.store.update({ threads: ids.length > 0 ? new Set(ids) : null });
  }

  /** @param {number} width */
  #paint(width) {
    const { profile, state } = this.store;
    const view = state.window;
    const palette = new Palette(state.dark);
    /** @type {(id: string, height: number) => CanvasRenderingContext2D} */
    const contextOf = (id, height) => freshContext(/** @type {HTMLCanvasElement} */ (byId(id)), width, height);
    paintRuler(
      { context: contextOf("ruler", RULER_HEIGHT), palette, view, width },
      { top: 0, height: RULER_HEIGHT },
      profile,
    );

    let top = this.lanesTop;
    const height = this.lanes.reduce((sum, lane) => sum + laneHeight(lane), top);
    const sheet = { context: contextOf("lanes", height), palette, view, width };
    if (this.heapPeak > 0) paintHeap(sheet, { top: 0, height: HEAP_HEIGHT }, profile.heap, this.heapPeak);

    const count = Math.ceil(width / COLUMN_WIDTH);
    const columns = fillColumns(this.store, this.lanes, view, count);
    const oneCore = (view.end - view.start) / count;
    const full = profile.unit === "nanoseconds" ? oneCore : fullestColumn(columns);
    this.lanes.forEach((lane, index) => {
      sheet.context.fillStyle = palette.faint;
      sheet.context.fillRect(0, top, width, ACTIVITY_HEIGHT);
      paintActivity(sheet, { top, height: ACTIVITY_HEIGHT }, columns[index], full);
      const below = { top: top + ACTIVITY_HEIGHT + 1, height: REGIONS_HEIGHT - 1 };
      if (lane.hasRegions) paintRegions(sheet, below, columns[index], profile.regions.name);
      top += laneHeight(lane);
    });
  }
}

/**
 * @param {Lane} lane
 * @returns {number}
 */
function laneHeight(lane) {
  return ACTIVITY_HEIGHT + (lane.hasRegions ? REGIONS_HEIGHT : 0) + LANE_GAP;
}
