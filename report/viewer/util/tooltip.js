import { byId, clamp } from "./dom.js";

/**
 * @param {MouseEvent} pointer
 * @param {Node[]} content
 */
export function showTooltip(pointer, content) {
  const tooltip = byId("tooltip");
  tooltip.replaceChildren(...content);
  tooltip.hidden = false;
  const { offsetWidth, offsetHeight } = tooltip;
  const left = clamp(pointer.clientX + 14, 4, innerWidth - offsetWidth - 4);
  const fitsBelow = pointer.clientY + offsetHeight + 24 < innerHeight;
  const top = fitsBelow ? pointer.clientY + 18 : pointer.clientY - offsetHeight - 10;
  tooltip.style.translate = `${left}px ${top}px`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
