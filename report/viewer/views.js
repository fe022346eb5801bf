import { FlameGraph } from "./flame/flame_graph.js";
import { connectFlameKeys, connectFlameMouse } from "./flame/input.js";
import { connectCommand } from "./panels/command.js";
import { connectLabelTable, connectRegionTable } from "./panels/context_tables.js";
import { connectDetails } from "./panels/details.js";
import { connectFindings } from "./panels/findings.js";
import { FunctionTable } from "./panels/function_table.js";
import { connectLegend, connectMetrics, showHeader } from "./panels/header.js";
import { connectSearch } from "./panels/search.js";
import { connectFilters, connectSwitches } from "./panels/toolbar.js";
import { connectDivider, connectShortcuts, connectTheme } from "./panels/window.js";
import { connectTimelineHover } from "./timeline/hover.js";
import { connectRange } from "./timeline/range.js";
import { connectRangeFields } from "./timeline/range_fields.js";
import { Timeline } from "./timeline/timeline.js";
import { byId } from "./util/dom.js";
/** @import { Contents } from "./data/load.js" */
/** @import { Store } from "./data/store.js" */

/**
 * Fills in a fresh copy of the controls.
 * @param {Store} store
 * @param {{metrics: Contents["metrics"], switchTo: (metric: string) => void, signal: AbortSignal}} page `signal` removes
 * the listeners that are outside the controls.
 */
export function connectViews(store, { metrics, switchTo, signal }) {
  const { profile } = store;
  // A base has no times, threads or regions, so filtering by them would set a part against a whole.
  const comparing = profile.base !== null;
  byId("timeline").hidden = comparing;
  byId("sides").hidden = !comparing;
  byId("activities").hidden = comparing || profile.metric !== "wall";
  byId("ready-choice").hidden = !store.hasReady;
  byId("regions-tab").hidden = comparing || profile.regions.name.length === 0;
  byId("labels-tab").hidden = comparing || profile.labels.key.length === 0;
  byId("lower").classList.toggle("more-columns", comparing || profile.metric === "wall");

  showHeader(profile);
  connectMetrics(profile, metrics, switchTo);
  connectCommand(store);
  connectTheme(store, signal);
  connectSwitches(store);
  connectFilters(store);
  connectLegend(store);
  connectRegionTable(store);
  connectLabelTable(store);
  if (!comparing) {
    connectTimelineHover(new Timeline(store));
    connectRange(store);
    connectRangeFields(store);
  }

  const graph = new FlameGraph(store);
  connectFlameMouse(graph);
  connectFlameKeys(graph);
  connectFindings(store, graph);
  const table = new FunctionTable(store, (func) => graph.reveal(func));
  connectDetails(store, (func) => graph.reveal(func));
  connectSearch(store, (step) => table.step(step));
  connectDivider();
  connectShortcuts(store, graph, signal);
}
