// The tree of entities, or the results of a search. Only the visible rows have elements.
import { get, post } from "./api.js";
import { frameSelection } from "./camera.js";
import { byId, clipped, h, inputById, render, smallButton } from "./dom.js";
import { act, edit } from "./queue.js";
import { select, toggleSelected } from "./selection.js";
import { isEditable, on, selected, view } from "./store.js";

const ROW_HEIGHT = 24;
/** The number of extra rows above and below the visible ones, so that scrolling shows no gap. */
const OVERSCAN_ROWS = 40;
const [list, rows, search] = [byId("list"), byId("rows"), inputById("search")];
/** @type {{offset: number, total: number, rows: Row[]}} */
let page = { offset: 0, total: 0, rows: [] };
/** @type {Set<Id>} */
const collapsed = new Set();
/** The selected entity that the tree has last scrolled to. @type {Id | undefined} */
let revealed;
/** The row that is being dragged. @type {Id | null} */
let dragged = null;

/** @param {Row} row @param {MouseEvent} event */
const pick = ({ id, layer, label }, { shiftKey, ctrlKey, metaKey, detail }) =>
  act(async () => {
    if (!isEditable(id, layer)) throw new Error(`"${label}" is locked or hidden.`);
    const ends = [view.selection.at(-1), id].map((end) => page.rows.findIndex((row) => row.id === end));
    const between = page.rows
      .slice(Math.min(...ends), Math.max(...ends) + 1)
      .filter((row) => isEditable(row.id, row.layer));
    if (shiftKey && !ends.includes(-1))
      await select([
        ...new Set([...view.selection, ...between.map((row) => row.id)].filter((other) => other !== id)),
        id,
      ]);
    else await (shiftKey || ctrlKey || metaKey ? toggleSelected(id) : select([id]));
    if (detail === 2) await frameSelection();
  });

/** Makes the dragged row a child, with the rest of the selection if it is selected. @param {Id | null} parent @param {DragEvent} event */
function drop(parent, event) {
  event.preventDefault();
  event.stopPropagation();
  const own = dragged;
  if (own && own !== parent)
    act(() =>
      edit(
        "set parent",
        (selected.has(own) ? view.selection : [own])
          .filter((id) => id !== parent)
          .map((id) => ({ op: "set_parent", id, parent })),
      ),
    );
}

/** @param {Row} row @param {number} index */
function rowOf(row, index) {
  const { id, label, layer, depth = 0, children = 0, missing_prefab } = row;
  function fold() {
    if (!collapsed.delete(id)) collapsed.add(id);
    return fetchPage();
  }
  return h(
    "div",
    {
      key: id,
      className: `row ${selected.has(id) ? "on" : ""} ${isEditable(id, layer) ? "" : "faint"} ${missing_prefab ? "broken" : ""}`,
      style: `top: ${(page.offset + index) * ROW_HEIGHT}px; padding-left: ${22 + Math.min(depth, 10) * 14}px`,
      draggable: true,
      onclick: (event) => pick(row, event),
      ondragstart: () => (dragged = id),
      ondragend: () => (dragged = null),
      ondrop: (event) => drop(id, event),
    },
    children > 0 &&
      smallButton("", `Fold ${label}`, fold, { className: "fold", ariaExpanded: String(!collapsed.has(id)) }),
    clipped(label, "grow", missing_prefab ? `Its prefab "${missing_prefab}" is missing.` : label),
    h("span", { className: "faint" }, missing_prefab ? "no prefab" : id),
  );
}

function show() {
  byId("count").textContent = page.total.toLocaleString("en");
  rows.style.height = `${page.total * ROW_HEIGHT}px`;
  render(rows, page.rows.map(rowOf));
}

async function load() {
  const offset = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - OVERSCAN_ROWS);
  const range = { offset, limit: Math.ceil(list.clientHeight / ROW_HEIGHT) + 2 * OVERSCAN_ROWS };
  const [last, text] = [view.selection.at(-1), search.value.trim()];
  const [reveal, sent] = [last === revealed || text ? null : last, [...collapsed]];
  const found = await (text
    ? get("entities", { search: text, ...range })
    : post("tree", { collapsed: sent, reveal, ...range }));
  page = { offset, ...found };
  if (!text) revealed = last;
  for (const id of reveal ? sent : []) if (!found.collapsed.includes(id)) collapsed.delete(id);
  show();
  const top = (found.index ?? NaN) * ROW_HEIGHT;
  if (top < list.scrollTop || top + ROW_HEIGHT > list.scrollTop + list.clientHeight)
    list.scrollTop = top - list.clientHeight / 2;
}

const fetchPage = on(["world", "selection"], load);
on(["selection", "settings"], show);
on(["level"], () => collapsed.clear());
list.onscroll = fetchPage;
list.addEventListener("dragover", (event) => dragged && event.preventDefault());
list.addEventListener("drop", (event) => drop(null, event));
search.oninput = () => {
  [list.scrollTop, revealed] = [0, undefined];
  return fetchPage();
};
new ResizeObserver(fetchPage).observe(list);
