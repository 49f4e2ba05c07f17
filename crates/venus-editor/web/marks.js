// Paints what only the editor shows, in world space: the grid, the selection, and what draws nothing.
import { canvas, center, parallaxShift } from "./camera.js";
import { activeMap, maps } from "./maps.js";
import { isHidden, selected, state, view } from "./store.js";

export const ACCENT = "#6aa5ff";
export const isTileTool = () => ["paint", "erase", "bucket", "eyedropper"].includes(view.tool);

/** While tiles are painted, the grid is the map's. @param {CanvasRenderingContext2D} context */
export function paintGrid(context) {
  const map = isTileTool() ? activeMap : null;
  if (
    map
      ? map.grid.outline.length !== 4 ||
        map.grid.outline[0].some(Boolean) ||
        map.grid.right[1] ||
        map.grid.down[0]
      : !view.snap
  )
    return;
  const size = [canvas.clientWidth / view.zoom, canvas.clientHeight / view.zoom];
  const [left, top] = center().map((middle, axis) => middle - size[axis] / 2);
  context.beginPath();
  for (const axis of [0, 1]) {
    let spacing = map ? map.cell_size[axis] : view.grid;
    while (spacing > 0 && spacing * view.zoom < (map ? 12 : 24)) spacing *= 2;
    const [start, origin] = [[left, top][axis], map ? map.origin[axis] + parallaxShift(map)[axis] : 0];
    const first = origin + Math.floor((start - origin) / spacing) * spacing;
    for (let step = 0; spacing > 0 && step * spacing < size[axis] + spacing; step++) {
      if (axis) context.rect(left, first + step * spacing, size[0], 0);
      else context.rect(first + step * spacing, top, 0, size[1]);
    }
  }
  context.strokeStyle = "#ffffff14";
  context.stroke();
}

/** @param {Point[]} points @param {boolean} [isClosed] */
export function pathOf(points, isClosed = true) {
  const path = new Path2D();
  for (const point of points) path.lineTo(...point);
  if (isClosed) path.closePath();
  return path;
}

/** Strokes a path so that it shows on any background. @param {CanvasRenderingContext2D} context @param {Path2D} path @param {string} color */
export function outline(context, path, color) {
  for (const [width, style] of /** @type {const} */ ([
    [4, "#15161c"],
    [2, color],
  ])) {
    [context.lineWidth, context.strokeStyle] = [width / view.zoom, style];
    context.stroke(path);
  }
}

/** Outlines the maps that are selected, painted or empty. @param {CanvasRenderingContext2D} context @param {(id: Id, at: Point) => Point} moved */
export function paintMaps(context, moved) {
  for (const map of maps) {
    const [isSelected, isPainted] = [selected.has(map.id), isTileTool() && map.id === activeMap?.id];
    if (
      isHidden(map.id, map.layer) ||
      !(isSelected || isPainted || (map.is_empty && state.mode !== "playing"))
    )
      continue;
    const [shiftX, shiftY] = parallaxShift(map);
    const corners = map.corners.map(([x, y]) => moved(map.id, [x + shiftX, y + shiftY]));
    const [path, color] = [pathOf(corners), isSelected ? "#ffffff" : isPainted ? ACCENT : "#9198aa"];
    context.fillStyle = `${ACCENT}20`;
    if (isSelected && !isTileTool()) context.fill(path);
    context.setLineDash(map.is_empty ? [6 / view.zoom] : []);
    outline(context, path, color);
    context.setLineDash([]);
    context.save();
    context.translate(...corners[0]);
    context.scale(1 / view.zoom, 1 / view.zoom);
    [context.font, context.fillStyle, context.strokeStyle, context.lineWidth] = [
      "12px system-ui, sans-serif",
      color,
      "#15161c",
      3,
    ];
    const text = map.is_empty ? `${map.label} (empty)` : map.label;
    context.strokeText(text, 0, -6);
    context.fillText(text, 0, -6);
    context.restore();
  }
}

/**
 * Paints a diamond for each entity that draws nothing, and corners around each selected entity.
 * @param {CanvasRenderingContext2D} context @param {Frame} frame @param {(id: Id, at: Point) => Point} moved
 */
export function paintEntities(context, frame, moved) {
  const drawn = new Set(frame.quads.map(([id]) => id));
  const [diamonds, corners] = [new Path2D(), new Path2D()];
  const [size, reach] = [6 / view.zoom, Math.max(9, 11 / view.zoom)];
  for (const [id, layer, at] of frame.places) {
    if (isHidden(id, layer)) continue;
    const [x, y] = moved(id, at);
    if (!drawn.has(id))
      diamonds.addPath(
        pathOf([
          [x, y - size],
          [x + size, y],
          [x, y + size],
          [x - size, y],
        ]),
      );
    if (!selected.has(id) || view.tool === "shape") continue;
    for (const right of [reach, -reach])
      for (const down of [reach, -reach])
        corners.addPath(
          pathOf(
            [
              [x + right, y + down / 2],
              [x + right, y + down],
              [x + right / 2, y + down],
            ],
            false,
          ),
        );
  }
  [context.fillStyle, context.strokeStyle, context.lineWidth] = ["#ffd479", "#15161c", 1 / view.zoom];
  context.fill(diamonds);
  context.stroke(diamonds);
  outline(context, corners, "#ffffff");
}
