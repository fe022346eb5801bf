// What was profiled, how far to trust it, and what the colours mean.

import { originLabels } from "../data/profile.js";
import { byId, element } from "../util/dom.js";
import { countOf, formatShare } from "../util/format.js";
/** @import { Contents } from "../data/load.js" */
/** @import { Profile } from "../data/profile.js" */
/** @import { Store } from "../data/store.js" */

/** @param {Profile} profile */
export function showHeader({ title, summary, warnings }) {
  Object.assign(byId("title"), { textContent: title, title });
  byId("summary").replaceChildren(...summary.map((line) => element("li", {}, line)));
  byId("warnings").hidden = warnings.length === 0;
  byId("warning-count").textContent = countOf(warnings.length, "warning");
  byId("first-warning").textContent = warnings[0] ?? "";
  for (const warning of warnings) byId("warning-list").append(element("li", {}, warning));
}

/**
 * @param {Profile} profile
 * @param {Contents["metrics"]} metrics
 * @param {(metric: string) => void} switchTo
 */
export function connectMetrics(profile, metrics, switchTo) {
  const list = /** @type {HTMLSelectElement} */ (byId("metric"));
  list.append(...metrics.map(({ name, measure }) => new Option(measure[0].toUpperCase() + measure.slice(1), name)));
  list.value = profile.metric;
  list.disabled = metrics.length === 1;
  list.addEventListener("change", () => switchTo(list.value));
}

/** @param {Store} store */
export function connectLegend(store) {
  /** @type {(kind: string, label: string) => HTMLElement} */
  const entry = (kind, label) => element("span", { class: `name ${kind}` }, label);
  if (store.profile.base) {
    const entries = [entry("key-grew", "Grew"), entry("key-shrank", "Shrank"), entry("origin-3", "~ Within noise")];
    return byId("legend").replaceChildren(...entries);
  }
  const show = () => {
    const { self } = store.byFunction();
    const running = originLabels.map(() => 0);
    store.profile.functions.origin.forEach(
      (origin, func) => (running[origin] += self.weight[func] - self.waiting[func] - self.ready[func]),
    );
    const parts = [
      ...running.map((weight, origin) => ({ kind: `origin-${origin}`, label: originLabels[origin], weight })),
      { kind: "key-ready", label: "Ready", weight: store.weighed().total.ready[0] },
      { kind: "key-waiting", label: "Waiting", weight: store.weighed().total.waiting[0] },
    ];
    const entries = parts
      .filter(({ weight }, index) => weight > 0 || index < 3)
      .map(({ kind, label, weight }) => entry(kind, `${label} ${formatShare(weight, store.whole())}`));
    byId("legend").replaceChildren(...entries);
  };
  store.watch(() => [store.weighed()], show);
}
