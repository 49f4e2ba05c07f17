// The actions that keys and buttons apply to the selection. Those that open no dialog and queue nothing
// themselves are jobs for the queue.
import { allPositions, frameSelection, snapped } from "./camera.js";
import { prompt, search } from "./dialogs.js";
import { toast } from "./dom.js";
import { act, command, edit, isWaiting, newMerge } from "./queue.js";
import { select } from "./selection.js";
import { isEditable, layerName, setView, state, view } from "./store.js";

/** @param {string} label @param {Command} command @param {string} [merge] */
const editSelection = async (label, command, merge) =>
  view.selection.length ? edit(label, [{ ...command, ids: view.selection }], merge) : [];

export async function remove() {
  await editSelection("delete", { op: "delete" });
  await select([]);
}

export const duplicate = async () =>
  select(await editSelection("duplicate", { op: "duplicate", by: [view.grid, view.grid] }));

export async function copy() {
  if (!view.selection.length) return;
  const { entities } = await command("copy", { ids: view.selection });
  toast(`Copied ${entities === 1 ? "1 entity" : `${entities} entities`}.`, "news");
}

export const cut = () => copy().then(remove);

/** @param {Point | null} at Without it, the entities are pasted where they were. */
export const paste = async (at) =>
  select(await edit("paste", [{ op: "paste", at: at && snapped(at, false) }]));

export const selectAll = async () =>
  select((await allPositions()).filter(([id, layer]) => isEditable(id, layer)).map(([id]) => id));

let held = { merge: "", job: () => {}, steps: [0, 0] };

/** Queues a nudge. All that a held key does is one undo step. @param {Point} by @param {boolean} isRepeat */
export function nudge(by, isRepeat) {
  if (isRepeat && isWaiting(held.job)) return void by.forEach((step, axis) => (held.steps[axis] += step));
  const [merge, steps] = [isRepeat ? held.merge : newMerge(), [...by]];
  held = { merge, steps, job: () => editSelection("move", { op: "move", by: steps }, merge) };
  return act(held.job);
}

/** @param {string} text */
export function layerNumber(text) {
  if (!/^-?\d{1,9}$/.test(text)) throw new Error(`A layer is a whole number, not "${text}".`);
  return Number(text);
}

/** Returns the layers that have entities or a name, from the top down. */
export function knownLayers() {
  const used = state.layers.map(({ layer }) => layer);
  const { layer_names, closed } = state.settings;
  const all = [
    ...used,
    ...Object.keys(layer_names).map(Number),
    ...closed.hidden,
    ...closed.locked,
    view.layer ?? 0,
  ];
  return [...new Set(all)].sort((a, b) => b - a);
}

export async function moveToLayer() {
  const layer = await search(
    "Move to layer",
    async (typed) => {
      const known = knownLayers().filter(
        (layer) => String(layer) !== typed && layerName(layer).toLowerCase().includes(typed.toLowerCase()),
      );
      const all = /^-?\d{1,9}$/.test(typed) ? [Number(typed), ...known] : known;
      return all
        .slice(0, 100)
        .map((layer) => ({ text: layerName(layer), detail: String(layer), value: layer }));
    },
    "Type a layer's name or number.",
  );
  if (layer !== null) await act(() => editSelection("move to layer", { op: "set_layer", layer }));
}

export async function makePrefab() {
  const hint =
    "It gets the components of the first selected entity, and all selected ones become its instances. Children and references to other entities stay in the level.";
  const name = await prompt("Make a prefab", "", "Make", hint);
  if (name === null) return;
  await act(async () => {
    if (!view.selection.length) throw new Error("Select the entity to make the prefab from.");
    await command("prefab", { name, from: view.selection });
    await setView({ prefab: name, shelf: "prefabs" });
  });
}

/** Selects an entity that something refers to, and shows it. @param {Id} id */
export const jumpTo = (id) =>
  act(async () => {
    /** @type {[Id, number][]} */
    const [found] = await command("find", { ids: [id] });
    if (found && !isEditable(...found)) throw new Error("That entity is locked or hidden.");
    await select([id]);
    await frameSelection();
  });
