// Holds the server's state and the view that all tabs share, and notifies listeners of changes.
import { get, post } from "./api.js";
import { oneAtATime } from "./dom.js";

/** @type {View} */
export const view = {
  selection: [],
  hidden: [],
  locked: [],
  layer: null,
  center: [160, 90],
  zoom: 2,
  snap: true,
  grid: 8,
  colliders: false,
  tool: "select",
  prefab: null,
  map: null,
  tile: 1,
  flips: "",
  shelf: "prefabs",
  details: "selection",
};

/** @type {State} */
export let state = await get("state");
/** @type {Types} */
export const catalog = await get("types");
/** @type {Set<Id>} */
export let selected = new Set();
/** The reason why the server can't be reached, or "" while it can. */
export let outage = "";

/** @typedef {"state" | "world" | keyof View} Topic */
/** @type {[Topic[], () => unknown][]} */
const listeners = [];

/** Calls `listener` now, and whenever one of `topics` has changed. @param {Topic[]} topics @param {() => unknown} listener */
export function on(topics, listener) {
  listeners.push([topics, listener]);
  listener();
}

/** @param {string[]} changed */
function notify(changed) {
  if (changed.includes("selection")) selected = new Set(view.selection);
  for (const [topics, listener] of listeners) if (topics.some((topic) => changed.includes(topic))) listener();
}

/** @param {Partial<View>} parts */
function applyView(parts) {
  const differs = (/** @type {keyof View} */ key) => key in view && String(view[key]) !== String(parts[key]);
  const changed = /** @type {(keyof View)[]} */ (Object.keys(parts)).filter(differs);
  Object.assign(view, parts);
  notify(changed);
}

let lastViewRevision = 0;
let unsentChanges = 0;
const sendView = oneAtATime(async () => {
  const sent = unsentChanges;
  lastViewRevision = (await post("view", view)).view;
  unsentChanges -= sent;
});

/** @param {Partial<View>} parts */
export function setView(parts) {
  applyView(parts);
  unsentChanges += 1;
  sendView().catch(() => (unsentChanges = 0));
}

export const refresh = oneAtATime(async () => {
  const old = state;
  try {
    state = await get("state");
    outage = "";
    if (state.view > lastViewRevision && !unsentChanges) {
      const [number, shared] = [state.view, await get("view")];
      if (!unsentChanges && number > lastViewRevision) applyView(shared ?? {});
      lastViewRevision = Math.max(lastViewRevision, number);
    }
  } catch (error) {
    outage =
      error instanceof TypeError
        ? "The editor's server has stopped. Start it again, and open the URL that it prints."
        : String(error);
  }
  notify(state.revision === old.revision ? ["state"] : ["state", "world"]);
});

/**
 * Sends the commands as one undo step, and returns the entities that they spawned.
 * @param {string} label
 * @param {Command[]} commands
 * @returns {Promise<Id[]>}
 */
export async function edit(label, ...commands) {
  const { ids } = await post("edit", { label, commands, closed: [...view.hidden, ...view.locked] });
  await refresh();
  return ids;
}

/** @param {string} path @param {unknown} [body] */
export async function command(path, body) {
  await post(path, body);
  await refresh();
}

/** @param {number} layer */
export const isEditable = (layer) => !view.hidden.includes(layer) && !view.locked.includes(layer);
export const isRunning = () => !state.paused;

await refresh();
