import { Origin, baseName } from "../data/profile.js";
import { lineCosts } from "../data/statistics.js";
import { element } from "../util/dom.js";
import { formatShare, formatWeight } from "../util/format.js";
import { frameChoiceLabel } from "./toolbar.js";
/** @import { LineCost } from "../data/statistics.js" */
/** @import { Store } from "../data/store.js" */

/** As many as report/model/source_text.h puts in the page. */
const LINES_BEFORE = 8;
const LINES_AFTER = 12;

/**
 * Shows a function's source with the cost of each line, scrolled to the chosen finding's or the hottest.
 * @param {HTMLElement} panel
 * @param {Store} store
 * @param {number} func
 */
export function showSource(panel, store, func) {
  const costs = lineCosts(store, func);
  if (costs.length === 0) return panel.replaceChildren(element("p", { class: "note" }, whyNoLines(store, func)));
  costs.sort((a, b) => b.total - a.total);
  panel.replaceChildren();
  for (const file of new Set(costs.map((cost) => cost.file))) {
    const inFile = costs.filter((cost) => cost.file === file);
    panel.append(fileListing(store, func, inFile));
  }
  const hottest = panel.querySelector(".blamed") ?? panel.querySelector(".hottest");
  if (hottest instanceof HTMLElement) panel.scrollTop = hottest.offsetTop - panel.clientHeight / 2;
}

/**
 * @param {Store} store
 * @param {number} func
 * @param {LineCost[]} costs In one file, the hottest first.
 * @returns {HTMLElement}
 */
function fileListing(store, func, costs) {
  const { files, functions } = store.profile;
  const { path, lines, changed } = files[costs[0].file];
  const declaration = functions.file[func] === costs[0].file ? functions.line[func] : 0;
  const costOfLine = new Map(costs.map((cost) => [cost.line, cost]));
  const numbers = new Set(costOfLine.keys());
  for (const anchor of [declaration, ...costOfLine.keys()].filter(Boolean)) {
    const first = Math.max(anchor - LINES_BEFORE, anchor >= declaration ? declaration - 1 : 0);
    for (let line = first; line <= anchor + LINES_AFTER; line++) if (line in lines) numbers.add(line);
  }

  const problem = describeSource(costs[0].line in lines, changed);
  const heading = ["Self", "Total", ""].map((title) => element("span", {}, title));
  const place = element("span", { title: path }, problem ? element("b", {}, `${problem}: `) : "");
  place.append(problem ? path : baseName(path));
  const listing = element("div", { class: "listing" }, element("div", { class: "line heading" }, ...heading, place));
  const finding = store.profile.findings[store.state.finding - 1];
  const blamed = finding?.file === path ? finding.lines : null;
  let previous = 0;
  for (const line of [...numbers].sort((a, b) => a - b)) {
    const cost = costOfLine.get(line);
    const shares = [cost?.self, cost?.total].map((weight) =>
      element("span", {}, weight ? formatShare(weight, store.whole()) : ""),
    );
    const row = element("div", { class: "line" }, ...shares);
    row.append(element("span", { class: "muted" }, String(line)), element("code", {}, lines[line] ?? ""));
    row.classList.toggle("after-gap", previous > 0 && line > previous + 1);
    row.classList.toggle("hottest", cost === costs[0]);
    row.classList.toggle("blamed", blamed !== null && line >= blamed[0] && line <= blamed[1]);
    if (cost) row.style.setProperty("--heat", String(0.07 + (0.3 * cost.total) / costs[0].total));
    listing.append(row);
    previous = line;
  }
  return listing;
}

/**
 * @param {boolean} hasText
 * @param {boolean} changed
 * @returns {string} Empty if the text is that of the file on disk.
 */
function describeSource(hasText, changed) {
  if (!changed) return hasText ? "" : "not found";
  return hasText ? "as it ran; changed since the run" : "changed since the run or its build, so not shown";
}

/**
 * @param {Store} store
 * @param {number} func
 * @returns {string}
 */
function whyNoLines(store, func) {
  if (store.profile.functions.origin[func] === Origin.marker) {
    return "This is not a function. It stands for time or frames that could not be recorded.";
  }
  const { weight, base } = store.byFunction().total.at(func);
  if (weight === 0 && base > 0) {
    const before = formatWeight(base, store.profile.unit);
    return `This function is gone: its total was ${before} before. “Calls” and the “Before” graph show where it was.`;
  }
  if (weight === 0 && store.functionsOnStacks()[func])
    return `This function is hidden by “${frameChoiceLabel(store)}”.`;
  if (weight === 0) return "This function has no samples within the filters.";
  if (store.profile.functions.origin[func] !== Origin.user)
    return "No line numbers are known for this library function.";
  return "No line numbers are known for this function. They come from debug information, or in Lean from .ilean files.";
}
