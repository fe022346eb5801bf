// Names come from the profiled program. They reach the page only as text nodes and attribute values, never as markup.

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no element "${id}".`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * @param {Record<string, string>} attributes
 * @param {(event: MouseEvent) => void} action
 * @param {...(Node | string)} children
 * @returns {HTMLButtonElement}
 */
export function button(attributes, action, ...children) {
  const made = element("button", attributes, ...children);
  made.addEventListener("click", action);
  return made;
}

/**
 * Replaces the children, and keeps the keyboard's focus on the control with the same `data-key`.
 * @param {HTMLElement} parent
 * @param {(Node | string)[]} children
 */
export function refill(parent, children) {
  const key = parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  parent.replaceChildren();
  for (const child of children) parent.append(child);
  const successor = key && parent.querySelector(`[data-key="${key}"]`);
  if (successor instanceof HTMLElement) successor.focus();
}

/**
 * @param {HTMLElement} target
 * @param {Record<string, (event: KeyboardEvent) => void>} actions By the name of the key.
 * @param {AbortSignal} [signal] Ends the listening.
 */
export function onKeys(target, actions, signal) {
  /** @type {(event: KeyboardEvent) => void} */
  const listener = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const typing = event.target instanceof HTMLInputElement && event.target.type !== "radio";
    if (!Object.hasOwn(actions, event.key) || (typing && event.target !== target)) return;
    event.preventDefault();
    actions[event.key](event);
  };
  target.addEventListener("keydown", listener, { signal });
}

/**
 * @param {HTMLElement} target
 * @param {(start: PointerEvent, now: PointerEvent, done: boolean) => void} follow
 */
export function onDrag(target, follow) {
  /** @type {PointerEvent | null} */
  let start = null;
  target.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    start = event;
    target.setPointerCapture(event.pointerId);
  });
  target.addEventListener("pointermove", (event) => start && follow(start, event, false));
  target.addEventListener("pointerup", (event) => start && follow(start, event, true));
  target.addEventListener("lostpointercapture", () => (start = null));
}

/**
 * Sizes a canvas for the screen's density and clears it.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 * @returns {CanvasRenderingContext2D} In CSS pixels.
 */
export function freshContext(canvas, width, height) {
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  context.textRendering = "optimizeSpeed"; // No ligatures.
  context.textBaseline = "middle";
  return context;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 * @returns {number}
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}
