// The findings of --why. Choosing one marks its stacks in the graph and shows its source.

import { Origin, baseName } from "../data/profile.js";
import { button, byId, element } from "../util/dom.js";
import { formatShare } from "../util/format.js";
/** @import { Finding } from "../data/profile.js" */
/** @import { Store } from "../data/store.js" */
/** @import { FlameGraph } from "../flame/flame_graph.js" */

/**
 * @param {Store} store
 * @param {FlameGraph} graph
 */
export function connectFindings(store, graph) {
  const { profile, state } = store;
  byId("findings").hidden = profile.findings.length === 0;
  const whole = profile.findings.length > 0 ? profile.samples.weight.reduce((sum, weight) => sum + weight, 0) : 0;
  profile.findings.forEach((finding, index) => {
    const choose = () => {
      const gesture = Symbol();
      if (state.finding === index + 1) return store.update({ finding: 0 });
      store.update({ finding: index + 1, query: "", detail: "source" }, gesture);
      const func = blamedFunction(store, finding);
      if (func >= 0) graph.reveal(func, gesture);
    };
    const heading = button(
      { title: finding.cause },
      choose,
      element("b", { class: "numeric" }, formatShare(finding.weight, whole)),
      element("span", { class: "cause" }, finding.cause),
      element("span", { class: "muted" }, placeOf(finding)),
    );
    const more = element("div", {}, element("p", {}, element("b", {}, "Remedy: "), finding.remedy));
    more.append(element("p", { class: "muted" }, `Evidence: ${finding.evidence}`));
    byId("findings").append(heading, more);
    store.watch(
      () => [state.finding],
      () => {
        more.hidden = state.finding !== index + 1;
        heading.ariaExpanded = String(!more.hidden);
      },
    );
  });
}

/**
 * @param {Finding} finding
 * @returns {string}
 */
function placeOf({ file, lines }) {
  if (!lines) return baseName(file);
  return `${baseName(file)}:${lines[0]}${lines[1] > lines[0] ? ` to ${lines[1]}` : ""}`;
}

/**
 * A finding names a definition, which may show as several functions: its loops, lambdas and specializations.
 * @param {Store} store
 * @param {Finding} finding
 * @returns {number} The one that fits best on its heaviest stack; -1 if there is none.
 */
function blamedFunction(store, { file, lines, function: name }) {
  const { stacks, frames, functions, files } = store.profile;
  const { evidence } = store.byStack();
  const heaviest = evidence.reduce((best, weight, stack) => (weight > (evidence[best] ?? 0) ? stack : best), -1);
  const path = [];
  for (let stack = heaviest; stack >= 0; stack = stacks.parent[stack]) path.push(stacks.frame[stack]);
  const frame =
    path.find((each) => lines && files[frames.file[each]]?.path === file && frames.line[each] === lines[0]) ??
    path.find((each) => functions.name[frames.func[each]].startsWith(name)) ??
    path.find((each) => functions.origin[frames.func[each]] === Origin.user);
  return frame === undefined ? functions.name.indexOf(name) : frames.func[frame];
}
