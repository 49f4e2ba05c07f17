// The tile tools: paint, erase, the bucket and the eyedropper.
import { get } from "./api.js";
import { parallaxShift } from "./camera.js";
import { cellAt, cellCorner } from "./grid.js";
import { drawParts } from "./images.js";
import { activeMap, activeTerrain, maps } from "./maps.js";
import { outline, pathOf } from "./marks.js";
import { edit } from "./queue.js";
import { showPreview } from "./stage.js";
import { isEditable, setView, view } from "./store.js";

/** @typedef {NonNullable<typeof activeMap>} PaintedMap */
/** @typedef {import("./drag.js").Drag} Drag */

/** A larger rectangle is shown only by its outline. */
const MAX_PREVIEWED_CELLS = 4000;

/** @param {PaintedMap} map @param {Point} point */
function cellOf(map, [x, y]) {
  const [shiftX, shiftY] = parallaxShift(map);
  return cellAt(map.grid, [x - shiftX, y - shiftY]);
}

/** @param {Point} from @param {Point} to @returns {Point[]} */
function rectangle(from, to) {
  const [columns, rows] = [0, 1].map((axis) =>
    Array.from(
      { length: Math.abs(to[axis] - from[axis]) + 1 },
      (_, step) => Math.min(from[axis], to[axis]) + step,
    ),
  );
  return rows.flatMap((y) => columns.map((x) => /** @type {Point} */ ([x, y])));
}

/** Returns the tiles that the tool puts down, or null if it has none to show. */
const shownStamp = () =>
  (view.tool === "paint" || view.tool === "bucket") && !activeTerrain() ? view.stamp : null;

/** Returns the cells that the brush covers. @param {Point} cell */
function footprint([x, y]) {
  const stamp = view.tool === "paint" ? shownStamp() : null;
  return rectangle([x, y], [x + (stamp?.[0].length ?? 1) - 1, y + (stamp?.length ?? 1) - 1]);
}

/** @param {PaintedMap} map @param {Point[]} cells @param {Point} origin @returns {import("./stage.js").Painter} */
const cellPainter = (map, cells, origin) => (context) => {
  const [{ grid }, stamp] = [map, shownStamp()];
  const [toScreen, shape] = [context.getTransform().translate(...parallaxShift(map)), pathOf(grid.outline)];
  const wrap = (/** @type {number} */ index, /** @type {number} */ count) =>
    ((index % count) + count) % count;
  for (const cell of cells) {
    context.setTransform(toScreen.translate(...cellCorner(grid, cell)));
    context.fillStyle = view.tool === "erase" ? "#ff505070" : "#ffffff40";
    context.fill(shape);
    const tile =
      stamp?.[wrap(cell[1] - origin[1], stamp.length)][wrap(cell[0] - origin[0], stamp[0].length)] ?? "0";
    const picture = grid.tiles[parseInt(tile) - 1];
    if (!picture) continue;
    context.transform(...grid.sides[0], ...grid.sides[1], 0, 0);
    context.translate(0.5, 0.5);
    drawTile(context, picture, tile);
  }
};

/** Draws a tile with its flips, one unit wide, around the origin. @param {CanvasRenderingContext2D} context @param {Picture} picture @param {string} tile */
export function drawTile(context, picture, tile) {
  context.scale(tile.includes("x") ? -1 : 1, tile.includes("y") ? -1 : 1);
  if (tile.includes("d")) context.transform(0, 1, 1, 0, 0, 0);
  const [, , width, height] = picture.source;
  context.scale(1 / (picture.rotated ? height : width), 1 / (picture.rotated ? width : height));
  drawParts(context, [picture]);
}

/** @param {PaintedMap} map @param {Point} from @param {Point} to */
function showRectangle(map, from, to) {
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => [
    Math.min(from[axis], to[axis]),
    Math.max(from[axis], to[axis]) + 1,
  ]);
  if ((right - left) * (bottom - top) <= MAX_PREVIEWED_CELLS)
    return showPreview({ draw: cellPainter(map, rectangle(from, to), from) });
  /** @type {Point[]} */
  const corners = [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
  showPreview({
    draw(context) {
      context.translate(...parallaxShift(map));
      outline(context, pathOf(corners.map((cell) => cellCorner(map.grid, cell))), "#ffffff");
    },
  });
}

/** Returns what to show under the pointer. @param {Point} point */
export function tileHover(point) {
  if (!activeMap) return null;
  const cell = cellOf(activeMap, point);
  return {
    text: `${activeMap.label}: cell ${cell.join(", ")}`,
    draw: cellPainter(activeMap, footprint(cell), cell),
  };
}

/** Resolves to the area, or to null if the drag was cancelled. @param {PaintedMap} map @param {Drag} drag @param {Point} first */
async function dragRectangle(map, drag, first) {
  const show = () => showRectangle(map, first, cellOf(map, drag.now.at));
  show();
  return (await drag.follow(show)) ? { rectangle: [first, cellOf(map, drag.now.at)] } : null;
}

/** @param {PaintedMap} map @param {Drag} drag @param {Point} first */
async function dragStroke(map, drag, first) {
  /** @type {Map<string, Point>} */
  const cells = new Map();
  let last = first;
  /** @param {Sample[]} samples */
  function extend(samples) {
    for (const [x, y] of samples.map(({ at }) => cellOf(map, at))) {
      const steps = Math.max(1, Math.abs(x - last[0]), Math.abs(y - last[1]));
      for (let step = 0; step <= steps; step++)
        for (const cell of footprint([
          Math.round(last[0] + ((x - last[0]) * step) / steps),
          Math.round(last[1] + ((y - last[1]) * step) / steps),
        ]))
          cells.set(String(cell), cell);
      last = [x, y];
    }
    showPreview({ draw: cellPainter(map, [...cells.values()], first) });
  }
  extend([drag.start]);
  return (await drag.follow(extend)) ? { cells: [...cells.values()] } : null;
}

/** @param {PaintedMap} map @param {Drag} drag @param {Point} first */
async function pickStamp(map, drag, first) {
  const area = await dragRectangle(map, drag, first);
  if (!area) return;
  const [[left, top], [right, bottom]] = area.rectangle;
  /** @type {string[][]} */
  const stamp = await get("cells", { id: map.id, left, top, right, bottom });
  if (stamp.flat().every((tile) => tile === "0"))
    throw new Error(`"${map.label}" has no tile there. To pick from another map, select it first.`);
  await setView({ stamp, terrain: null, tool: view.tool === "bucket" ? "bucket" : "paint" });
}

/** @param {Drag} drag */
export async function useTileTool(drag) {
  const map = activeMap;
  if (!map)
    throw new Error(
      maps.length
        ? "Select the tile map to paint."
        : "There is no tile map to paint: place a prefab that has one.",
    );
  if (!view.map) setView({ map: map.id });
  const first = cellOf(map, drag.start.at);
  if (view.tool === "eyedropper" || drag.start.alt) return pickStamp(map, drag, first);
  if (!isEditable(map.id, map.layer))
    throw new Error(`"${map.label}" is locked or hidden: unlock and show it, or select another map.`);
  const area =
    view.tool === "bucket"
      ? (await drag.follow()) && { flood: first }
      : await (drag.start.shift ? dragRectangle : dragStroke)(map, drag, first);
  const [terrain, erases] = [activeTerrain(), view.tool === "erase"];
  const brush = terrain
    ? {
        terrain: {
          tiles: Object.entries(terrain.tiles).map(([index, joins]) => [
            terrain.first + Number(index),
            joins,
          ]),
          erases,
        },
      }
    : { stamp: { origin: first, rows: erases ? [["0"]] : view.stamp } };
  if (area)
    await edit(view.tool === "bucket" ? "fill" : view.tool, [{ op: "fill", id: map.id, area, brush }]);
}

/** Flips the stamp, or turns it a quarter clockwise. @param {"x" | "y" | "turn"} how */
export function flipStamp(how) {
  /** @type {(tile: string, change: (flips: boolean[]) => boolean[]) => string} */
  function flipped(tile, change) {
    const flips = change([..."xyd"].map((flip) => tile.includes(flip)));
    return tile === "0" ? tile : parseInt(tile) + [..."xyd"].filter((_, index) => flips[index]).join("");
  }
  const { stamp } = view;
  if (how === "y")
    return setView({
      stamp: stamp.toReversed().map((row) => row.map((tile) => flipped(tile, ([x, y, d]) => [x, !y, d]))),
    });
  // A turn is a flip along the diagonal, and then along x.
  const rows =
    how === "x"
      ? stamp
      : stamp[0].map((_, column) => stamp.map((row) => flipped(row[column], ([x, y, d]) => [y, x, !d])));
  return setView({
    stamp: rows.map((row) => row.toReversed().map((tile) => flipped(tile, ([x, y, d]) => [!x, y, d]))),
  });
}
