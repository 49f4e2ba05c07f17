// Paints the level on the canvas as the game draws it, and finds the entity at a point.
import { get } from "./api.js";
import { byId, oneAtATime } from "./dom.js";
import { contextOf, image, load, opacityAt, opacityOf } from "./images.js";
import { isEditable, isRunning, on, selected, state, view } from "./store.js";

export const canvas = /** @type {HTMLCanvasElement} */ (byId("stage"));
const context = contextOf(canvas);
const ACCENT = "#6aa5ff";
/**
 * A frame extends this far beyond the canvas, so that panning shows no gap before the next one
 * arrives.
 */
const MARGIN = 200;

/** @type {Frame} */
export let frame = {
  center: view.center,
  zoom: view.zoom,
  size: [0, 0],
  images: [],
  quads: [],
  places: [],
  maps: [],
  partial: false,
  warnings: [],
};

/** The preview that a tool shows before it sends its edit. `draw` works in world space. */
export const preview = {
  /** @type {Point} */ shift: [0, 0],
  /** @type {((context: CanvasRenderingContext2D) => void) | null} */ draw: null,
};

const follows = () => isRunning() && state.mode === "playing";
const center = () => (follows() ? frame.center : view.center);

/** @param {{offsetX: number, offsetY: number}} event @returns {Point} */
export const toWorld = ({ offsetX, offsetY }) => [
  center()[0] + (offsetX - canvas.clientWidth / 2) / view.zoom,
  center()[1] + (offsetY - canvas.clientHeight / 2) / view.zoom,
];

const fetchFrame = oneAtATime(async () => {
  const {
    center: [x, y],
    zoom,
    colliders,
  } = view;
  // A game that is played needs its dialogue and its HUD, which keep to the frame's edges.
  const [hud, margin] = [follows(), follows() ? 0 : MARGIN];
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => side + 2 * margin);
  /** @type {Frame} */
  const next = await get("frame", { x, y, zoom, width, height, colliders, follow: follows(), hud });
  await load(next.images);
  frame = next;
  repaint();
  if (isRunning()) requestAnimationFrame(() => fetchFrame());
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
  const listToCanvas = world
    .translate(...frame.center)
    .scale(1 / frame.zoom)
    .translate(-frame.size[0] / 2, -frame.size[1] / 2);
  context.imageSmoothingEnabled = false;
  for (const quad of frame.quads) if (!view.hidden.includes(quad[1])) paintQuad(quad, listToCanvas, scale);
  context.globalAlpha = 1;
  if (follows()) return;
  context.setTransform(world);
  context.lineWidth = 1 / view.zoom;
  if (view.snap) paintGrid();
  paintMarks();
  preview.draw?.(context);
}

/** @param {Quad} quad @param {DOMMatrix} listToCanvas @param {number} scale */
function paintQuad([id, , place, color, picture], listToCanvas, scale) {
  const [shiftX, shiftY] = selected.has(id) ? preview.shift : [0, 0];
  let [a, b, c, d] = place.map((number) => number * listToCanvas.a);
  let [x, y] = [
    listToCanvas.e + place[4] * listToCanvas.a + shiftX * scale,
    listToCanvas.f + place[5] * listToCanvas.a + shiftY * scale,
  ];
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

function paintGrid() {
  let spacing = view.grid;
  while (spacing * view.zoom < 24) spacing *= 2;
  const [left, top] = toWorld({ offsetX: 0, offsetY: 0 });
  const [width, height] = [canvas.clientWidth / view.zoom, canvas.clientHeight / view.zoom];
  context.beginPath();
  for (let step = 0; step * spacing < Math.max(width, height) + spacing; step++) {
    context.rect((Math.floor(left / spacing) + step) * spacing, top, 0, height);
    context.rect(left, (Math.floor(top / spacing) + step) * spacing, width, 0);
  }
  context.strokeStyle = "#ffffff14";
  context.stroke();
}

/** Paints a diamond for each entity that draws nothing, and corners around each selected entity. */
function paintMarks() {
  const drawn = new Set(frame.quads.map(([id]) => id));
  const [diamonds, corners] = [new Path2D(), new Path2D()];
  const [size, reach] = [6 / view.zoom, Math.max(9, 11 / view.zoom)];
  for (const [id, layer, at] of frame.places) {
    if (view.hidden.includes(layer)) continue;
    const [x, y] = selected.has(id) ? [at[0] + preview.shift[0], at[1] + preview.shift[1]] : at;
    if (!drawn.has(id)) {
      diamonds.moveTo(x, y - size);
      for (const [right, down] of [
        [1, 0],
        [0, 1],
        [-1, 0],
        [0, -1],
      ])
        diamonds.lineTo(x + right * size, y + down * size);
    }
    for (const [right, down] of selected.has(id)
      ? [
          [1, 1],
          [1, -1],
          [-1, 1],
          [-1, -1],
        ]
      : []) {
      corners.moveTo(x + right * reach, y + (down * reach) / 2);
      corners.lineTo(x + right * reach, y + down * reach);
      corners.lineTo(x + (right * reach) / 2, y + down * reach);
    }
  }
  context.fillStyle = "#ffd479";
  context.fill(diamonds);
  context.strokeStyle = "#15161c";
  context.stroke(diamonds);
  context.lineWidth = 4 / view.zoom;
  context.stroke(corners);
  context.strokeStyle = "#ffffff";
  context.lineWidth = 2 / view.zoom;
  context.stroke(corners);
  context.strokeStyle = ACCENT;
}

/**
 * Returns the topmost object at a point, on a layer that is neither hidden nor locked. `map` is the
 * topmost entity of any kind, which is selected only if there is no object.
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
    if (id === "0v0" || Math.hypot(place[4] - spot.x, place[5] - spot.y) > reach || !isEditable(layer))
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
    ([, layer, at]) => isEditable(layer) && Math.hypot(at[0] - x, at[1] - y) * view.zoom < 9,
  );
  const object = hits.find((id) => !frame.maps.includes(id)) ?? near?.[0];
  return { object, map: hits.at(0) };
}

let wasRunning = false;
on(["state"], () => {
  if (isRunning() !== wasRunning) fetchFrame();
  wasRunning = isRunning();
});
on(["world", "center", "zoom", "colliders"], fetchFrame);
on(["center", "zoom", "selection", "hidden", "snap", "grid"], repaint);
new ResizeObserver(() => fetchFrame()).observe(canvas);

/** Resolves once the canvas shows the last edit. */
export const caughtUp = () => fetchFrame();
