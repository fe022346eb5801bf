// The flame graph's mouse and keyboard.

import { byId, clamp, onKeys } from "../util/dom.js";
import { hideTooltip, showTooltip } from "../util/tooltip.js";
import { boxTooltip } from "./describe.js";
import { ROW_HEIGHT } from "./layout.js";
/** @import { Box } from "./boxes.js" */
/** @import { FlameGraph } from "./flame_graph.js" */

/** @param {FlameGraph} graph */
export function connectFlameMouse(graph) {
  const { canvas, scroller } = graph;
  /** @type {(event: MouseEvent) => Box | null} */
  const boxUnder = (event) => graph.layout().boxAt(event.offsetX, event.offsetY + scroller.scrollTop);
  /** @type {(box: Box | null) => void} */
  const hover = (box) => {
    if (!box) hideTooltip();
    if (box === graph.hovered) return;
    graph.hovered = box;
    canvas.style.cursor = box ? "pointer" : "";
    graph.redraw();
  };

  canvas.addEventListener("mousemove", (event) => {
    hover(boxUnder(event));
    if (graph.hovered) showTooltip(event, boxTooltip(graph.store, graph.hovered));
  });
  canvas.addEventListener("mouseleave", () => hover(null));
  scroller.addEventListener("scroll", () => hover(null));
  canvas.addEventListener("click", (event) => {
    const box = boxUnder(event);
    if (!box) return;
    if (!event.shiftKey) graph.zoomTo(box);
    graph.moveTo(box);
  });
  canvas.addEventListener("wheel", (event) => zoomOrPan(graph, event), { passive: false });
  byId("zoom").addEventListener("click", () => graph.zoomTo(graph.root()));
}

/**
 * @param {FlameGraph} graph
 * @param {WheelEvent} event A pinch arrives as a wheel with Ctrl.
 */
function zoomOrPan(graph, event) {
  const { start, end } = graph.target;
  const size = end - start;
  const width = graph.scroller.clientWidth;
  if (event.ctrlKey || event.metaKey) {
    const newSize = size * Math.exp(event.deltaY / 300);
    graph.panTo(start + ((size - newSize) * event.offsetX) / width, newSize);
  } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY) && size < graph.root().size) {
    graph.panTo(start + (size * event.deltaX) / width, size);
  } else {
    return;
  }
  event.preventDefault();
}

/** @param {FlameGraph} graph */
export function connectFlameKeys(graph) {
  const current = () => graph.cursor ?? graph.zoomed;
  /** @type {(rows: number) => void} */
  const moveDown = (rows) => {
    let box = current();
    for (; rows > 0 && box.children().length > 0; rows--) box = box.children()[0];
    for (; rows < 0 && box.parent; rows++) box = box.parent;
    graph.moveTo(box);
  };
  /** @type {(step: number) => void} */
  const moveAcross = (step) => {
    const box = current();
    const rows = [box.parent?.children() ?? [], graph.layout().rows[box.depth]?.boxes ?? []];
    const [sibling, cousin] = rows.map((row) => (row.includes(box) ? row[row.indexOf(box) + step] : undefined));
    graph.moveTo(sibling ?? cousin ?? box);
  };
  /** @type {(factor: number) => void} */
  const scale = (factor) => {
    const { start, end } = graph.target;
    const middle = clamp((current().start + current().end) / 2, start, end);
    graph.panTo(middle - (middle - start) * factor, (end - start) * factor);
  };
  const page = () => Math.floor(graph.scroller.clientHeight / ROW_HEIGHT);

  onKeys(graph.scroller, {
    ArrowDown: () => moveDown(1),
    ArrowUp: () => moveDown(-1),
    ArrowLeft: () => moveAcross(-1),
    ArrowRight: () => moveAcross(1),
    PageDown: () => moveDown(page()),
    PageUp: () => moveDown(-page()),
    Home: () => graph.moveTo(graph.root()),
    End: () => moveDown(graph.layout().rows.length),
    Enter: () => graph.zoomTo(current()),
    "+": () => scale(0.5),
    "-": () => scale(2),
    Backspace: () => {
      let box = graph.zoomed;
      while (box.parent && box.size === graph.zoomed.size) box = box.parent;
      graph.zoomTo(box);
    },
  });
}
