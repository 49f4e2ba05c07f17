// The mouse tools of the canvas: select, move, place, paint, erase, pan and zoom.
import { get } from "./api.js";
import { byId } from "./dom.js";
import { cellAt, cellCorner } from "./grid.js";
import { drawParts } from "./images.js";
import { tiles } from "./palette.js";
import { canvas, caughtUp, entityAt, frame, preview, repaint, toWorld } from "./stage.js";
import { catalog, edit, isEditable, on, selected, setView, view } from "./store.js";

/** @typedef {{move: (event: PointerEvent) => void, end: (event: PointerEvent) => unknown}} Gesture */
/** @type {Gesture | null} */
let gesture = null;
export const held = { space: false };

/** @param {Point} point @param {{altKey: boolean}} event @returns {Point} */
function snapped([x, y], { altKey }) {
  const step = view.snap && !altKey ? view.grid : 0.01;
  const round = (/** @type {number} */ number) => Number((Math.round(number / step) * step).toFixed(4));
  return [round(x), round(y)];
}

/** @param {PointerEvent} start @param {PointerEvent} now */
const hasMoved = (start, now) => Math.hypot(now.clientX - start.clientX, now.clientY - start.clientY) > 3;

/** @param {PointerEvent} start @returns {Gesture} */
function pan(start) {
  const [x, y] = view.center;
  return {
    move: (now) =>
      setView({
        center: [
          x - (now.clientX - start.clientX) / view.zoom,
          y - (now.clientY - start.clientY) / view.zoom,
        ],
      }),
    end() {},
  };
}

/** @param {PointerEvent} start @param {Id} id @returns {Gesture} */
function drag(start, id) {
  const adds = start.shiftKey || start.ctrlKey || start.metaKey;
  const [wasSelected, from] = [selected.has(id), toWorld(start)];
  if (!wasSelected) setView({ selection: adds ? [...view.selection, id] : [id], details: "selection" });
  const startPosition = frame.places.find(([own]) => own === id)?.[2] ?? [0, 0];
  let isDragging = false;
  return {
    move(now) {
      isDragging ||= hasMoved(start, now);
      const to = toWorld(now);
      const [x, y] = snapped([startPosition[0] + to[0] - from[0], startPosition[1] + to[1] - from[1]], now);
      if (isDragging) preview.shift = [x - startPosition[0], y - startPosition[1]];
    },
    async end() {
      if (preview.shift.some(Boolean))
        await edit("move", { op: "move", ids: view.selection, by: preview.shift });
      else if (wasSelected && !isDragging)
        setView({ selection: adds ? view.selection.filter((other) => other !== id) : [id] });
    },
  };
}

/** @param {PointerEvent} start @param {Id | undefined} map @returns {Gesture} */
function box(start, map) {
  const [x, y] = toWorld(start);
  const kept = start.shiftKey ? view.selection : [];
  return {
    move(now) {
      const [toX, toY] = toWorld(now);
      preview.draw = (context) => {
        context.fillStyle = "#6aa5ff30";
        context.fillRect(x, y, toX - x, toY - y);
        context.strokeRect(x, y, toX - x, toY - y);
      };
    },
    async end(now) {
      const [toX, toY] = toWorld(now);
      /** @type {Place[]} */
      const within = hasMoved(start, now)
        ? await get("within", {
            left: Math.min(x, toX),
            top: Math.min(y, toY),
            right: Math.max(x, toX),
            bottom: Math.max(y, toY),
          })
        : [];
      const found = hasMoved(start, now)
        ? within.filter(([, layer]) => isEditable(layer)).map(([id]) => id)
        : map
          ? [map]
          : [];
      setView({ selection: [...new Set([...kept, ...found])] });
    },
  };
}

/** @param {PointerEvent} event */
async function place(event) {
  const ids = await edit(`place ${view.prefab ?? "an entity"}`, {
    op: "spawn",
    prefab: view.prefab,
    layer: view.layer,
    at: snapped(toWorld(event), event),
  });
  setView({ selection: ids });
}

/** @param {Tiles} grid @param {Point[]} cells */
function showCells(grid, cells) {
  const picture = view.tool === "paint" ? grid.tiles[view.tile - 1] : undefined;
  preview.draw = (context) => {
    const [toScreen, outline] = [context.getTransform(), new Path2D()];
    for (const corner of grid.outline) outline.lineTo(...corner);
    context.fillStyle = picture ? "#ffffff30" : "#ff505070";
    for (const cell of cells) {
      context.setTransform(toScreen.translate(...cellCorner(grid, cell)));
      context.fill(outline);
      if (!picture) continue;
      context.transform(...grid.sides[0], ...grid.sides[1], 0, 0);
      context.translate(0.5, 0.5);
      context.scale(view.flips.includes("x") ? -1 : 1, view.flips.includes("y") ? -1 : 1);
      if (view.flips.includes("d")) context.transform(0, 1, 1, 0, 0, 0);
      const [, , width, height] = picture.source;
      context.scale(1 / (picture.rotated ? height : width), 1 / (picture.rotated ? width : height));
      drawParts(context, [picture]);
    }
  };
}

/** @param {PointerEvent} start @returns {Gesture} */
function stroke(start) {
  const grid = tiles.grid;
  if (!grid) throw new Error("There is no tile map to paint: place one, or pick one under Tiles.");
  if (!isEditable(tiles.layer))
    throw new Error(`That tile map is on layer ${tiles.layer}, which is locked or hidden.`);
  const first = cellAt(grid, toWorld(start));
  /** @type {Map<string, Point>} */
  const cells = new Map();
  const add = (/** @type {Point} */ cell) => cells.set(String(cell), cell);
  let last = first;
  /** @param {PointerEvent} now */
  const move = (now) => {
    const [x, y] = cellAt(grid, toWorld(now));
    if (start.shiftKey) {
      cells.clear();
      const span = (/** @type {number} */ a, /** @type {number} */ b) =>
        Array.from({ length: Math.min(256, Math.abs(b - a) + 1) }, (_, step) => a + step * Math.sign(b - a));
      for (const row of span(first[1], y)) for (const column of span(first[0], x)) add([column, row]);
    } else {
      const steps = Math.max(1, Math.abs(x - last[0]), Math.abs(y - last[1]));
      for (let step = 0; step <= steps; step++)
        add([
          Math.round(last[0] + ((x - last[0]) * step) / steps),
          Math.round(last[1] + ((y - last[1]) * step) / steps),
        ]);
    }
    last = [x, y];
    showCells(grid, [...cells.values()]);
  };
  move(start);
  const tile = view.tool === "paint" ? `${view.tile}${view.flips}` : "0";
  return {
    move,
    end: () => edit(view.tool, { op: "paint", id: tiles.id, tile, cells: [...cells.values()] }),
  };
}

/** @param {PointerEvent} event */
function hover(event) {
  const [x, y] = snapped(toWorld(event), event);
  byId("hint").textContent = `${x}, ${y}  ·  ${Math.round(view.zoom * 100)}%`;
  preview.draw = null;
  if (view.tool === "place") {
    preview.draw = (context) => {
      context.strokeRect(x - 2 / view.zoom, y - 2 / view.zoom, 4 / view.zoom, 4 / view.zoom);
      context.translate(x, y);
      drawParts(context, catalog.prefabs.find(({ name }) => name === view.prefab)?.parts ?? [], 0.6);
    };
  } else if (view.tool !== "select" && tiles.grid) {
    showCells(tiles.grid, [cellAt(tiles.grid, toWorld(event))]);
  }
}

/** Cancels the current gesture, and returns whether there was one. */
export function cancelGesture() {
  const had = gesture !== null;
  gesture = null;
  preview.draw = null;
  preview.shift = [0, 0];
  repaint();
  return had;
}

canvas.onpointerdown = async (event) => {
  canvas.focus();
  canvas.setPointerCapture(event.pointerId);
  if (event.button !== 0 || held.space) gesture = pan(event);
  else if (view.tool === "place") await place(event);
  else if (view.tool !== "select") gesture = stroke(event);
  else {
    const { object, map } = entityAt(toWorld(event));
    gesture = object ? drag(event, object) : box(event, map);
  }
  repaint();
};
canvas.onpointermove = (event) => {
  if (gesture) gesture.move(event);
  else if (!preview.shift.some(Boolean)) hover(event);
  repaint();
};
canvas.onpointerup = async (event) => {
  const ended = gesture;
  gesture = null;
  try {
    await ended?.end(event);
    await caughtUp();
  } finally {
    if (ended && !gesture) cancelGesture();
  }
};
canvas.onpointercancel = cancelGesture;
canvas.onpointerleave = () => {
  if (!gesture) cancelGesture();
};
canvas.oncontextmenu = (event) => event.preventDefault();
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const [x, y] = toWorld(event);
    const zoom = Math.min(
      64,
      Math.max(
        0.02,
        view.zoom * 2 ** (-Math.sign(event.deltaY) * Math.min(0.25, Math.abs(event.deltaY) / 200)),
      ),
    );
    const kept = view.zoom / zoom;
    setView({ zoom, center: [x + (view.center[0] - x) * kept, y + (view.center[1] - y) * kept] });
  },
  { passive: false },
);
on(["tool"], () => (canvas.style.cursor = view.tool === "select" ? "default" : "crosshair"));
