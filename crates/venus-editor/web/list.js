// The searchable entity list. It is virtualized: only the visible rows have elements.
import { frameSelection } from "./actions.js";
import { get } from "./api.js";
import { byId, clipped, inputById, make, oneAtATime } from "./dom.js";
import { isEditable, on, selected, setView, view } from "./store.js";

const ROW_HEIGHT = 24;
/** The number of extra rows above and below the visible ones, so that scrolling shows no gap. */
const OVERSCAN_ROWS = 40;
const [list, rows, search] = [byId("list"), byId("rows"), inputById("search")];
/** @type {{offset: number, total: number, rows: Row[]}} */
let page = { offset: 0, total: 0, rows: [] };

/**
 * Sorts the game's own components before those of plugins, whose names have a prefix.
 * @param {unknown[]} components
 */
const ownFirst = (components) =>
  components.map(String).sort((a, b) => Number(a.includes(":")) - Number(b.includes(":")));

/** @param {Omit<Row, "components"> & {components?: unknown[]}} row */
export const labelOf = ({ name, prefab, components }) =>
  name ?? prefab ?? (ownFirst(components ?? []).join(", ") || "empty");

/** @param {Row} row @param {MouseEvent} event */
function pick({ id, layer }, event) {
  if (!isEditable(layer)) throw new Error(`Layer ${layer} is locked or hidden.`);
  const others = event.shiftKey || event.ctrlKey || event.metaKey ? view.selection : null;
  const selection = others?.includes(id) ? others.filter((other) => other !== id) : [...(others ?? []), id];
  setView({ selection, details: "selection" });
  if (event.detail === 2) return frameSelection(byId("stage"));
}

function show() {
  byId("count").textContent = page.total.toLocaleString("en");
  rows.style.height = `${page.total * ROW_HEIGHT}px`;
  rows.replaceChildren(
    ...page.rows.map((row, index) => {
      const className = `row${selected.has(row.id) ? " on" : ""}${isEditable(row.layer) ? "" : " faint"}`;
      const element = make(
        "div",
        { className, onmousedown: (event) => pick(row, event) },
        clipped(labelOf(row)),
        make("span", { className: "faint" }, row.id),
      );
      element.style.top = `${(page.offset + index) * ROW_HEIGHT}px`;
      return element;
    }),
  );
}

const fetchPage = oneAtATime(async () => {
  const offset = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - OVERSCAN_ROWS);
  page = {
    offset,
    ...(await get("entities", {
      search: search.value,
      offset,
      limit: Math.ceil(list.clientHeight / ROW_HEIGHT) + 2 * OVERSCAN_ROWS,
    })),
  };
  show();
});

list.onscroll = fetchPage;
search.oninput = () => {
  list.scrollTop = 0;
  return fetchPage();
};
on(["world"], fetchPage);
on(["selection", "hidden", "locked"], show);
