// The sortable table of functions. Only the rows in view exist.

import { presence } from "../data/amounts.js";
import { moduleName } from "../data/profile.js";
import { memo } from "../data/store.js";
import { button, byId, clamp, element, onKeys, refill } from "../util/dom.js";
import { formatWeight } from "../util/format.js";
import { changeCell, nameCell, weightCell } from "./cells.js";
/** @import { Store } from "../data/store.js" */

const TABLE_ROW_HEIGHT = 24;

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {string} width
 * @property {(func: number) => number | string} key Numbers sort from the largest, and text from A.
 * @property {(func: number) => HTMLElement} cell
 */

/**
 * @param {Store} store
 * @returns {Column[]}
 */
function tableColumns(store) {
  const { profile } = store;
  /** @type {(title: string, kind: "self" | "total", part?: "weight" | "waiting") => Column} */
  const weight = (title, kind, part = "weight") => ({
    title,
    width: "118px",
    key: (func) => store.byFunction()[kind][part][func],
    cell: (func) => weightCell(store.byFunction()[kind][part][func], store.whole(), profile.unit),
  });
  /** @type {(title: string, side: "weight" | "base") => Column} */
  const amount = (title, side) => ({
    title,
    width: "84px",
    key: (func) => store.byFunction().self[side][func],
    cell: (func) =>
      element("span", { class: "numeric" }, formatWeight(store.byFunction().self[side][func], profile.unit)),
  });
  /** @type {(title: string, kind: "self" | "total") => Column} */
  const change = (title, kind) => ({
    title,
    width: "100px",
    key: (func) => Math.abs(store.byFunction()[kind].weight[func] - store.byFunction()[kind].base[func]),
    cell: (func) => changeCell(store.byFunction()[kind].at(func), profile.unit),
  });
  const figures = profile.base
    ? [
        change("Self change", "self"),
        amount("Self before", "base"),
        amount("Self after", "weight"),
        change("Total change", "total"),
      ]
    : [weight("Self", "self"), weight("Total", "total")];
  if (!profile.base && store.hasWaiting) figures.push(weight("Self waiting", "self", "waiting"));
  return [
    ...figures,
    {
      title: "Function",
      width: "minmax(120px, 1fr)",
      key: (func) => profile.functions.name[func],
      cell: (func) => {
        const cell = nameCell(profile, func);
        const note = profile.base ? presence(store.byFunction().total.at(func)) : "";
        if (note) cell.append(" ", element("small", { class: "badge" }, note));
        return cell;
      },
    },
    {
      title: "Module",
      width: "minmax(0, 104px)",
      key: (func) => moduleName(profile, func),
      cell: (func) => element("span", { class: "clip muted" }, moduleName(profile, func)),
    },
  ];
}

export class FunctionTable {
  #grid = byId("functions");
  #body = byId("function-rows");

  /**
   * @param {Store} store
   * @param {(func: number) => void} choose
   */
  constructor(store, choose) {
    this.store = store;
    this.choose = choose;
    this.columns = tableColumns(store);
    this.rows = memo(
      () => [store.byFunction(), store.matches(), store.state.sort],
      () => this.#sortedRows(),
    );
    this.#grid.style.setProperty("--columns", this.columns.map((column) => column.width).join(" "));
    store.watch(
      () => [store.state.sort],
      () => this.#showHeader(),
    );
    store.watch(
      () => [this.rows()],
      () => {
        this.#body.style.height = `${this.rows().length * TABLE_ROW_HEIGHT}px`;
        this.#grid.ariaRowCount = String(this.rows().length + 1);
        this.#grid.scrollTop = 0;
        this.#showRows();
      },
    );
    store.watch(
      () => [store.state.selected],
      () => this.#showRows(),
    );
    this.#grid.addEventListener("scroll", () => this.#showRows());
    new ResizeObserver(() => this.#showRows()).observe(this.#grid);

    const page = () => Math.floor(this.#grid.clientHeight / TABLE_ROW_HEIGHT) - 1;
    onKeys(this.#grid, {
      ArrowDown: () => this.step(1),
      ArrowUp: () => this.step(-1),
      PageDown: () => this.step(page()),
      PageUp: () => this.step(-page()),
      Home: () => this.step(-Infinity),
      End: () => this.step(Infinity),
    });
  }

  /** @param {number} rows How far to move the selection. */
  step(rows) {
    const all = this.rows();
    if (all.length === 0) return;
    const index = clamp(all.indexOf(this.store.state.selected) + rows, 0, all.length - 1);
    const top = index * TABLE_ROW_HEIGHT;
    const grid = this.#grid;
    grid.scrollTop = clamp(grid.scrollTop, top + 2 * TABLE_ROW_HEIGHT - grid.clientHeight, top);
    this.choose(all[index]);
  }

  /** @returns {{column: number, reversed: boolean}} */
  get #order() {
    const { sort } = this.store.state;
    const column = this.columns.findIndex(({ title }) => title === sort.replace(/^-/, ""));
    return { column: Math.max(0, column), reversed: column >= 0 && sort.startsWith("-") };
  }

  /** @returns {number[]} */
  #sortedRows() {
    const { total } = this.store.byFunction();
    const matches = this.store.matches();
    const { key } = this.columns[this.#order.column];
    const rows = [];
    for (let func = 0; func < this.store.functionCount; func++) {
      const present = total.weight[func] > 0 || total.base[func] > 0;
      if (present && (!matches || matches[func])) rows.push({ func, key: key(func) });
    }
    const sign = (typeof rows[0]?.key === "number" ? -1 : 1) * (this.#order.reversed ? -1 : 1);
    rows.sort((a, b) => (a.key < b.key ? -sign : a.key > b.key ? sign : total.weight[b.func] - total.weight[a.func]));
    return rows.map((row) => row.func);
  }

  #showHeader() {
    const { column: sorted, reversed } = this.#order;
    const headers = this.columns.map(({ title, key }, column) => {
      const sort = () => this.store.update({ sort: (column === sorted && !reversed ? "-" : "") + title });
      const numeric = typeof key(0) === "number";
      const header = element("span", { role: "columnheader", class: numeric ? "numeric" : "" });
      header.append(button({ "data-key": String(column) }, sort, title));
      if (column === sorted) header.ariaSort = numeric === reversed ? "ascending" : "descending";
      return header;
    });
    refill(byId("function-header"), headers);
  }

  #showRows() {
    const first = Math.floor(this.#grid.scrollTop / TABLE_ROW_HEIGHT);
    const visible = this.rows().slice(first, first + Math.ceil(this.#grid.clientHeight / TABLE_ROW_HEIGHT) + 1);
    this.#grid.removeAttribute("aria-activedescendant");
    const rows = visible.map((func, offset) => {
      const cells = this.columns.map((column) => Object.assign(column.cell(func), { role: "gridcell" }));
      const row = element("div", { id: `function-${func}`, role: "row", class: "row" }, ...cells);
      row.ariaRowIndex = String(first + offset + 2);
      row.ariaSelected = String(func === this.store.state.selected);
      if (func === this.store.state.selected) this.#grid.setAttribute("aria-activedescendant", row.id);
      row.style.top = `${(first + offset) * TABLE_ROW_HEIGHT}px`;
      row.addEventListener("click", () => this.choose(func));
      return row;
    });
    this.#body.replaceChildren(...rows);
  }
}
