// Which part of the world the canvas shows.
import { get } from "./api.js";
import { byId } from "./dom.js";
import { isBackdrop, maps } from "./maps.js";
import { isRunning, on, selected, setView, state, view } from "./store.js";

export const canvas = /** @type {HTMLCanvasElement} */ (byId("stage"));

/** While a level is played, this is the centre of the game's camera, until the user pans during a pause. */
export const followed = { isOn: false, /** @type {Point} */ center: view.center };

let mode = "";
on(["running"], () => {
  if (state.mode !== mode) followed.center = view.center;
  followed.isOn = state.mode === "playing" && (isRunning() || followed.isOn || mode !== "playing");
  mode = state.mode;
});

export const center = () => (followed.isOn ? followed.center : view.center);

/** @param {{clientX: number, clientY: number}} event @returns {Point} */
export function toWorld({ clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [
    center()[0] + (clientX - left - width / 2) / view.zoom,
    center()[1] + (clientY - top - height / 2) / view.zoom,
  ];
}

/** Returns how far from its position a map is drawn. @param {MapInfo} map @returns {Point} */
export const parallaxShift = ({ parallax }) => [
  center()[0] * (1 - parallax[0]),
  center()[1] * (1 - parallax[1]),
];

/** @param {Point} center @param {number} [zoom] */
export function lookAt(center, zoom = view.zoom) {
  followed.isOn &&= isRunning();
  return setView({ center, zoom });
}

const FAR = 1e30;
/** @returns {Promise<Place[]>} */
export const allPositions = () => get("within", { left: -FAR, top: -FAR, right: FAR, bottom: FAR });

/** Fits the view to the selection, or to the whole level if nothing with a position is selected. */
export async function frameSelection() {
  /** @type {[Id, Point][]} */
  const all = (await allPositions()).map(([id, , at]) => [id, at]);
  for (const map of maps)
    if (selected.has(map.id) || !isBackdrop(map))
      for (const corner of map.corners) all.push([map.id, corner]);
  const picked = all.filter(([id]) => selected.has(id));
  const points = (picked.length ? picked : all).map(([, at]) => at);
  if (!points.length) return lookAt([160, 90], 2);
  const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
    [Math.min, Math.max].map((end) =>
      points.reduce((extreme, at) => end(extreme, at[axis]), points[0][axis]),
    ),
  );
  const fit = Math.min(canvas.clientWidth / (right - left + 32), canvas.clientHeight / (bottom - top + 32));
  return lookAt(
    [(left + right) / 2, (top + bottom) / 2],
    Math.max(0.02, Math.min(fit, Math.max(view.zoom, 2))),
  );
}

/** Zooms about the pointer. @param {WheelEvent} event */
export function zoomBy(event) {
  const [[x, y], steps] = [
    toWorld(event),
    Math.sign(event.deltaY) * Math.min(0.25, Math.abs(event.deltaY) / 200),
  ];
  const zoom = Math.min(64, Math.max(0.02, view.zoom * 2 ** -steps));
  const kept = view.zoom / zoom;
  return followed.isOn
    ? setView({ zoom })
    : lookAt([x + (center()[0] - x) * kept, y + (center()[1] - y) * kept], zoom);
}

/** @param {Point} point @param {boolean} isFree @param {number} [grid] @returns {Point} */
export function snapped([x, y], isFree, grid = view.grid) {
  const step = view.snap && !isFree ? grid : 0.01;
  const round = (/** @type {number} */ number) => Number((Math.round(number / step) * step).toFixed(4));
  return [round(x), round(y)];
}
