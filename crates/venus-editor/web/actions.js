// The actions that keys and buttons apply to the selection.
import { get, post } from "./api.js";
import { oneAtATime, prompt } from "./dom.js";
import { edit, isEditable, on, setView, view } from "./store.js";

const FAR = 1e30;
/** @returns {Promise<Place[]>} */
const allPositions = () => get("within", { left: -FAR, top: -FAR, right: FAR, bottom: FAR });

/** @param {string} label @param {Command} command */
const editSelection = async (label, command) =>
  view.selection.length ? edit(label, { ...command, ids: view.selection }) : [];

export async function remove() {
  await editSelection("delete", { op: "delete" });
  setView({ selection: [] });
}

export async function duplicate() {
  setView({ selection: await editSelection("duplicate", { op: "duplicate", by: [view.grid, view.grid] }) });
}

/** @param {Point} by */
export const nudge = (by) => editSelection("move", { op: "move", by });

/** @param {string} text */
export function layerNumber(text) {
  if (!/^-?\d{1,9}$/.test(text)) throw new Error(`A layer is a whole number, not "${text}".`);
  return Number(text);
}

export async function moveToLayer() {
  const text =
    view.selection.length &&
    (await prompt(
      "Move to layer",
      String(view.layer ?? 0),
      "Move",
      "Higher layers are drawn over lower ones.",
    ));
  if (text) await editSelection("move to layer", { op: "set_layer", layer: layerNumber(text) });
}

export async function selectAll() {
  setView({ selection: (await allPositions()).filter(([, layer]) => isEditable(layer)).map(([id]) => id) });
}

/**
 * Fits the view to the selection, or to all entities if nothing is selected.
 * @param {HTMLElement} canvas
 */
export async function frameSelection(canvas) {
  const [all, wanted] = [await allPositions(), new Set(view.selection)];
  const picked = all.filter(([id]) => wanted.has(id));
  const points = (picked.length ? picked : all).map(([, , at]) => at);
  if (!points.length) return setView({ center: [160, 90], zoom: 2 });
  const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
    [Math.min, Math.max].map((end) =>
      points.reduce((extreme, at) => end(extreme, at[axis]), points[0][axis]),
    ),
  );
  const fit = Math.min(canvas.clientWidth / (right - left + 96), canvas.clientHeight / (bottom - top + 96));
  setView({
    center: [(left + right) / 2, (top + bottom) / 2],
    zoom: Math.max(0.02, Math.min(fit, Math.max(view.zoom, 2))),
  });
}

/** Deselects entities that no longer exist, or whose layer is hidden or locked. */
const prune = oneAtATime(async () => {
  const ids = view.selection;
  /** @type {[Id, number][]} */
  const found = ids.length ? await post("find", { ids }) : [];
  const selection = found.filter(([, layer]) => isEditable(layer)).map(([id]) => id);
  if (ids === view.selection && selection.length < ids.length) setView({ selection });
});
on(["world", "hidden", "locked"], prune);
