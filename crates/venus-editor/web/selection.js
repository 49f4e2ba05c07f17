// The selection, and the selected entities with their values.
import { post } from "./api.js";
import { maps } from "./maps.js";
import { foreignSelections, isEditable, levelGuard, on, setView, state, view } from "./store.js";

/** The inspector shows no more entities at once. */
export const MAX_INSPECTED = 1000;

/** @type {Entity[]} */
export let inspected = [];
let inspectedAfter = 0;
/** @type {(() => unknown)[]} */
const listeners = [];

/** @param {() => unknown} listener */
export const onInspected = (listener) => listeners.push(listener);

/** Selects entities. A tile map among them becomes the one to paint. @param {Id[]} selection */
export function select(selection) {
  const map = selection.findLast((id) => maps.some((map) => map.id === id)) ?? view.map;
  return setView({ selection, map, details: selection.length ? "selection" : view.details });
}

/**
 * Returns a job's way to load the entities that an input in the inspector is meant for. That is the
 * selection at the job's turn, which the panel may not show yet, as after Ctrl+D. But if another tab has
 * changed the selection, it is the entities that are shown now.
 */
export function intendedEntities() {
  const [shown, count, checkLevel] = [inspected, inspectedAfter, levelGuard()];
  return async () => {
    checkLevel();
    const ids = count === foreignSelections ? view.selection : shown.map(({ id }) => id);
    /** @type {Entity[]} */
    const entities = await post("inspect", { ids });
    if (!entities.length) throw new Error("Nothing is selected now, so nothing was changed.");
    return entities;
  };
}

/** @param {Id} id */
export const toggleSelected = (id) =>
  select(
    view.selection.includes(id) ? view.selection.filter((other) => other !== id) : [...view.selection, id],
  );

on(["world", "selection"], async () => {
  const ids = view.selection;
  const entities = ids.length && ids.length <= MAX_INSPECTED ? await post("inspect", { ids }) : [];
  if (ids !== view.selection) return;
  [inspected, inspectedAfter] = [entities, foreignSelections];
  await Promise.all(listeners.map((listener) => listener()));
});

// What is hidden or locked is deselected. So is what has gone, unless the timeline can bring it back.
on(["world", "settings"], async () => {
  const ids = view.selection;
  /** @type {Map<Id, number>} */
  const layers = new Map(ids.length ? await post("find", { ids }) : []);
  const mayReturn = state.mode !== "editing" && ids.length === 1;
  const selection = ids.filter((id) => (layers.has(id) ? isEditable(id, layers.get(id) ?? 0) : mayReturn));
  if (ids === view.selection && selection.length < ids.length) await setView({ selection });
});
