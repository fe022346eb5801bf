import { Store } from "./data/store.js";
import { FlameGraph } from "./flame/flame_graph.js";
import { connectFlameKeys, connectFlameMouse } from "./flame/input.js";
import { connectDetails } from "./panels/details.js";
import { FunctionTable } from "./panels/function_table.js";
import { connectLegend, showHeader } from "./panels/header.js";
import { connectRegionTable } from "./panels/region_table.js";
import { connectFilters, connectSearch, connectSwitches } from "./panels/toolbar.js";
import { connectDivider, connectShortcuts, connectTheme } from "./panels/window.js";
import { connectTimelineHover } from "./timeline/hover.js";
import { connectRange } from "./timeline/range.js";
import { Timeline } from "./timeline/timeline.js";
import { byId } from "./util/dom.js";

function main() {
  const store = new Store(JSON.parse(byId("profile").textContent ?? ""));
  const { profile } = store;
  // A base has no times, threads or regions, so filtering by them would set a part against a whole.
  const comparing = profile.base !== null;
  byId("timeline").hidden = comparing;
  byId("sides").hidden = !comparing;
  byId("activities").hidden = comparing || !store.hasWaiting;
  byId("regions-tab").hidden = comparing || profile.regions.name.length === 0;
  byId("lower").classList.toggle("more-columns", comparing || store.hasWaiting);

  showHeader(profile);
  connectTheme(store);
  connectSwitches(store);
  connectFilters(store);
  connectLegend(store);
  if (!byId("regions-tab").hidden) connectRegionTable(store);
  if (!comparing) {
    connectTimelineHover(new Timeline(store));
    connectRange(store);
  }

  const graph = new FlameGraph(store);
  connectFlameMouse(graph);
  connectFlameKeys(graph);
  const table = new FunctionTable(store, (func) => graph.reveal(func));
  connectDetails(store, (func) => graph.reveal(func));
  connectSearch(store, (step) => table.step(step));
  connectDivider();
  connectShortcuts(store, graph);
  byId("flame").focus();
}

main();
