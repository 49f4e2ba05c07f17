// Paints the level on the canvas as the game draws it, and finds the entity at a point.
import { get } from "./api.js";
import { canvas, center, followed } from "./camera.js";
import { contextOf, image, load, opacityAt, opacityOf } from "./images.js";
import { onMaps } from "./maps.js";
import { ACCENT, paintEntities, paintGrid, paintMaps } from "./marks.js";
import { onInspected } from "./selection.js";
import { isEditable, isHidden, isRunning, on, selected, state, view } from "./store.js";

const context = contextOf(canvas);
/** A frame extends this far beyond the canvas, so that panning shows no gap before the next one arrives. */
const MARGIN = 200;

/** @type {Frame} */
export let frame = {
  center: view.center,
  zoom: view.zoom,
  size: [0, 0],
  images: [],
  quads: [],
  places: [],
  parents: [],
  maps: [],
  partial: false,
  warnings: [],
};

/** @typedef {(context: CanvasRenderingContext2D) => void} Painter Paints in world space. */
/** @typedef {{draw?: Painter, move?: DOMMatrix}} Preview What an edit will do. `move` applies to the selection. */

/** @type {(Preview & {ids: Set<Id>, revision: number}) | null} */
let preview = null;
/** What is shown while there is no preview. @type {{handles: Painter | null, hover: Painter | null}} */
export const idle = { handles: null, hover: null };

/** Shows a preview, until the frame arrives that has the next edit. @param {Preview | null} shown */
export function showPreview(shown) {
  const [ids, parents] = [new Set(shown?.move ? selected : []), new Map(frame.parents)];
  /** @type {(id: Id | undefined) => boolean} */
  const follows = (id) => id !== undefined && (ids.has(id) || follows(parents.get(id)));
  for (const [child] of shown?.move ? parents : []) if (follows(child)) ids.add(child);
  preview = shown && { ...shown, ids, revision: state.revision };
  repaint();
}

const fetchFrame = on(["world", "center", "zoom", "colliders", "running"], async () => {
  const [[x, y], { zoom, colliders }, follow, revision] = [center(), view, followed.isOn, state.revision];
  // A game that is played needs its dialogue and its HUD, which keep to the frame's edges.
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(
    (side) => side + (follow ? 0 : 2 * MARGIN),
  );
  /** @type {Frame} */
  const next = await get("frame", { x, y, zoom, width, height, colliders, follow, hud: follow });
  await load(next.images);
  frame = next;
  if (follow) followed.center = frame.center;
  if (preview && revision > preview.revision && !isRunning()) preview = null;
  repaint();
  if (isRunning()) requestAnimationFrame(fetchFrame);
});

let isPaintScheduled = false;

export function repaint() {
  if (!isPaintScheduled) requestAnimationFrame(paint);
  isPaintScheduled = true;
}

function paint() {
  isPaintScheduled = false;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.round(side * devicePixelRatio),
  );
  Object.assign(canvas, { width, height });
  const scale = view.zoom * devicePixelRatio;
  const world = new DOMMatrix([
    scale,
    0,
    0,
    scale,
    width / 2 - center()[0] * scale,
    height / 2 - center()[1] * scale,
  ]);
  const listToWorld = new DOMMatrix()
    .translate(...frame.center)
    .scale(1 / frame.zoom)
    .translate(-frame.size[0] / 2, -frame.size[1] / 2);
  const [still, moving] = [world, world.multiply(preview?.move)].map((matrix) =>
    matrix.multiply(listToWorld),
  );
  context.imageSmoothingEnabled = false;
  for (const quad of frame.quads)
    if (!isHidden(quad[0], quad[1])) paintQuad(quad, preview?.ids.has(quad[0]) ? moving : still);
  context.globalAlpha = 1;
  if (followed.isOn && isRunning()) return;
  /** @param {Id} id @param {Point} at @returns {Point} */
  function moved(id, at) {
    const point = preview?.ids.has(id) ? preview.move?.transformPoint(new DOMPoint(...at)) : null;
    return point ? [point.x, point.y] : at;
  }
  /** @type {(Painter | null | undefined)[]} */
  const painters = [
    paintGrid,
    (context) => paintMaps(context, moved),
    (context) => paintEntities(context, frame, moved),
    ...(preview ? [preview.draw] : [idle.handles, idle.hover]),
  ];
  for (const painter of painters) {
    context.setTransform(world);
    [context.lineWidth, context.strokeStyle] = [1 / view.zoom, ACCENT];
    painter?.(context);
  }
}

/** @param {Quad} quad @param {DOMMatrix} to */
function paintQuad([, , place, color, picture], to) {
  const turn = (/** @type {number} */ at) => [
    to.a * place[at] + to.c * place[at + 1],
    to.b * place[at] + to.d * place[at + 1],
  ];
  let [a, b, c, d, x, y] = [...turn(0), ...turn(2), ...turn(4)];
  [x, y] = [x + to.e, y + to.f];
  if (picture) {
    // Round to whole pixels, or seams show between tiles.
    [a, b, c, d] = [x + a, y + b, x + c, y + d].map(
      (end, part) => Math.round(end) - Math.round(part % 2 ? y : x),
    );
    [x, y] = [Math.round(x), Math.round(y)];
  }
  context.setTransform(a, b, c, d, x, y);
  const source = picture && image(frame.images[picture[0]], color);
  context.globalAlpha = opacityOf(color);
  if (source) return context.drawImage(source, picture[1], picture[2], picture[3], picture[4], 0, 0, 1, 1);
  context.fillStyle = picture ? "#ff00ff" : color.slice(0, 7);
  context.fillRect(0, 0, 1, 1);
}

/**
 * Returns the topmost object at a point that is neither hidden nor locked, and the topmost such tile map.
 * @param {Point} point
 */
export function entityAt([x, y]) {
  const spot = new DOMPoint(
    (x - frame.center[0]) * frame.zoom + frame.size[0] / 2,
    (y - frame.center[1]) * frame.zoom + frame.size[1] / 2,
  );
  /** @param {Quad} quad */
  function covers([id, layer, place, color, picture]) {
    const reach = Math.abs(place[0]) + Math.abs(place[1]) + Math.abs(place[2]) + Math.abs(place[3]);
    if (id === "0v0" || Math.hypot(place[4] - spot.x, place[5] - spot.y) > reach || !isEditable(id, layer))
      return false;
    const { x: across, y: down } = new DOMMatrix(place).inverse().transformPoint(spot);
    if (!(across >= 0 && across < 1 && down >= 0 && down < 1)) return false;
    const opacity = picture
      ? opacityAt(frame.images[picture[0]], picture[1] + across * picture[3], picture[2] + down * picture[4])
      : 1;
    return opacity * opacityOf(color) > 0.2;
  }
  const hits = frame.quads
    .filter(covers)
    .map(([id]) => id)
    .reverse();
  const near = frame.places.findLast(
    ([id, layer, at]) => isEditable(id, layer) && Math.hypot(at[0] - x, at[1] - y) * view.zoom < 9,
  );
  return {
    object: hits.find((id) => !frame.maps.includes(id)) ?? near?.[0],
    map: hits.find((id) => frame.maps.includes(id)),
  };
}

on(["center", "zoom", "selection", "settings", "snap", "grid", "tool"], repaint);
onMaps(repaint);
onInspected(repaint);
new ResizeObserver(fetchFrame).observe(canvas);

/** Resolves once the frame is that of the current view. */
export const caughtUp = fetchFrame;
