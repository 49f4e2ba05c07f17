// The mouse on the canvas: it selects, moves, places, pans and zooms, and starts the other tools.
import { get } from "./api.js";
import { canvas, center, lookAt, snapped, toWorld, zoomBy } from "./camera.js";
import { catalog } from "./catalog.js";
import { byId } from "./dom.js";
import { Drag, isDragging } from "./drag.js";
import { dragHandle, handleAt } from "./handles.js";
import { drawParts } from "./images.js";
import { isBackdrop, maps } from "./maps.js";
import { isTileTool } from "./marks.js";
import { tileHover, useTileTool } from "./painting.js";
import { act, edit } from "./queue.js";
import { select, toggleSelected } from "./selection.js";
import { entityAt, frame, idle, repaint, showPreview } from "./stage.js";
import { isEditable, isPlayed, on, selected, setView, view } from "./store.js";

/** Whether Space is down, and where in the world the pointer is while it is over the canvas. */
export const pointer = { hasSpace: false, at: /** @type {Point | null} */ (null) };

/** Panning changes nothing that a job depends on, so it doesn't wait in the queue. @param {PointerEvent} event */
function pan(event) {
  const [drag, [x, y]] = [
    new Drag(event, (now) => [now.clientX / view.zoom, now.clientY / view.zoom]),
    center(),
  ];
  return drag.follow(
    () => void lookAt([x + drag.start.at[0] - drag.now.at[0], y + drag.start.at[1] - drag.now.at[1]]),
  );
}

/** @param {Drag} drag @param {Id} id @param {Point} from The position that snaps. */
async function move(drag, id, from) {
  const [adds, wasSelected] = [drag.start.shift || drag.start.control, selected.has(id)];
  const shown = wasSelected ? null : adds ? toggleSelected(id) : select([id]);
  /** @returns {Point} */
  function offset() {
    const [x, y] = snapped(
      [from[0] + drag.now.at[0] - drag.start.at[0], from[1] + drag.now.at[1] - drag.start.at[1]],
      drag.now.alt,
    );
    return [x - from[0], y - from[1]];
  }
  const isDone = await drag.follow(
    () => drag.hasMoved && showPreview({ move: new DOMMatrix().translate(...offset()) }),
  );
  if (isDone && drag.hasMoved) await edit("move", [{ op: "move", ids: view.selection, by: offset() }]);
  else if (isDone && wasSelected) await (adds ? toggleSelected(id) : select([id]));
  await shown;
}

/** @param {Drag} drag @param {Id | undefined} map The map that a plain click selects. */
async function selectBox(drag, map) {
  const [[x, y], adds] = [drag.start.at, drag.start.shift || drag.start.control];
  /** @param {CanvasRenderingContext2D} context */
  function draw(context) {
    context.fillStyle = "#6aa5ff30";
    context.fillRect(x, y, drag.now.at[0] - x, drag.now.at[1] - y);
    context.strokeRect(x, y, drag.now.at[0] - x, drag.now.at[1] - y);
  }
  if (!(await drag.follow(() => showPreview({ draw })))) return;
  if (!drag.hasMoved) return adds || select(map ? [map] : []);
  const [toX, toY] = drag.now.at;
  /** @type {Place[]} */
  const within = await get("within", {
    left: Math.min(x, toX),
    top: Math.min(y, toY),
    right: Math.max(x, toX),
    bottom: Math.max(y, toY),
  });
  const found = within.filter(([id, layer]) => isEditable(id, layer)).map(([id]) => id);
  await select([...new Set([...(adds ? view.selection : []), ...found])]);
}

/** @param {Drag} drag */
function useSelectTool(drag) {
  const handle = handleAt(drag.start.at);
  if (handle) return dragHandle(handle, drag);
  const { object, map } = entityAt(drag.start.at);
  if (object) return move(drag, object, frame.places.find(([id]) => id === object)?.[2] ?? [0, 0]);
  const [x, y] = drag.start.at;
  const empty = maps.findLast(
    ({ id, layer, is_empty, corners: [[left, top], , [right, bottom]] }) =>
      is_empty && isEditable(id, layer) && x > left && x < right && y > top && y < bottom,
  );
  // A click on the sky is meant to select nothing.
  return selectBox(drag, maps.find((own) => own.id === map && !isBackdrop(own))?.id ?? empty?.id);
}

/** Returns where to place the chosen prefab. A tile map lines up with the level's others. @param {Point} point @param {boolean} isFree @returns {Point} */
function placement(point, isFree) {
  const size = catalog.prefabs.find(({ name }) => name === view.prefab)?.cell_size;
  if (!size || isFree) return snapped(point, isFree);
  const origin = maps.find((map) => !isBackdrop(map) && String(map.cell_size) === String(size))?.origin ?? [
    0, 0,
  ];
  const along = (/** @type {number} */ axis) =>
    origin[axis] + Math.round((point[axis] - origin[axis]) / size[axis]) * size[axis];
  return [along(0), along(1)];
}

/** @param {Drag} drag */
async function place({ start: { at, alt } }) {
  const command = { op: "spawn", prefab: view.prefab, layer: view.layer, at: placement(at, alt) };
  await select(await edit(`place ${view.prefab ?? "an entity"}`, [command]));
}

/** @param {PointerEvent} event */
function hover(event) {
  pointer.at = toWorld(event);
  const [x, y] =
    view.tool === "place" ? placement(pointer.at, event.altKey) : snapped(pointer.at, event.altKey);
  const [tile, handle] = [isTileTool() ? tileHover(pointer.at) : null, handleAt(pointer.at)];
  byId("hint").textContent =
    `${handle?.title ?? tile?.text ?? `${x}, ${y}`}  ·  ${Math.round(view.zoom * 100)}%`;
  canvas.style.cursor = pointer.hasSpace
    ? "grab"
    : handle
      ? "pointer"
      : view.tool === "place" || isTileTool()
        ? "crosshair"
        : "default";
  /** @param {CanvasRenderingContext2D} context */
  function drawPrefab(context) {
    context.strokeRect(x - 2 / view.zoom, y - 2 / view.zoom, 4 / view.zoom, 4 / view.zoom);
    context.translate(x, y);
    drawParts(context, catalog.prefabs.find(({ name }) => name === view.prefab)?.parts ?? [], 0.6);
  }
  idle.hover = view.tool === "place" ? drawPrefab : (tile?.draw ?? null);
  repaint();
}

/** @param {View["tool"]} tool */
export const pickTool = (tool) =>
  setView({
    tool,
    shelf: tool === "select" || tool === "shape" ? view.shelf : tool === "place" ? "prefabs" : "tiles",
  });

canvas.onpointerdown = (event) => {
  if (isPlayed() || isDragging()) return;
  if (event.button !== 0 || pointer.hasSpace) return pan(event);
  const drag = new Drag(event, toWorld);
  return act(async () => {
    try {
      await (view.tool === "place" ? place(drag) : isTileTool() ? useTileTool(drag) : useSelectTool(drag));
    } finally {
      showPreview(null);
    }
  });
};
canvas.onpointermove = hover;
canvas.onpointerleave = () => {
  pointer.at = idle.hover = null;
  byId("hint").textContent = "";
  repaint();
};
canvas.oncontextmenu = (event) => event.preventDefault();
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    zoomBy(event);
  },
  { passive: false },
);
on(["tool", "stamp", "map"], () => (idle.hover = null));
