// Holds the server's state and the view that all tabs share, and notifies listeners of changes.
import { get, post } from "./api.js";
import { toast } from "./dom.js";
import { oneAtATime } from "./serial.js";

/** @type {View} */
export const view = {
  selection: [],
  layer: null,
  center: [160, 90],
  zoom: 2,
  snap: true,
  grid: 8,
  colliders: false,
  tool: "select",
  prefab: null,
  editedPrefab: null,
  map: null,
  stamp: [["1"]],
  terrain: null,
  shelf: "prefabs",
  details: "selection",
};

/** @type {State} */
export let state = await get("state");
/** @type {Set<Id>} */
export let selected = new Set();
/** How many times another tab has changed the selection. */
export let foreignSelections = 0;
/** The reason why the server can't be reached, or "" while it can. */
export let outage = "";

/** @typedef {"state" | "world" | "level" | "prefabs" | "settings" | "running" | keyof View} Topic */
/** @type {[Topic[], () => Promise<unknown>][]} */
const listeners = [];

/** A request that can't reach the server is a TypeError, which the banner reports. @param {unknown} error */
export function report(error) {
  if (!(error instanceof TypeError && /fetch|load/i.test(error.message))) toast(error);
}

/**
 * Calls `listener` now, and whenever one of `topics` has changed. Returns a function that calls it too.
 * @param {Topic[]} topics @param {() => unknown} listener
 */
export function on(topics, listener) {
  const serial = oneAtATime(listener);
  const run = () => serial().catch(report);
  listeners.push([topics, run]);
  run();
  return run;
}

/** Resolves once the listeners have finished. @param {string[]} changed */
function notify(changed) {
  if (changed.includes("selection")) selected = new Set(view.selection);
  const concerned = listeners.filter(([topics]) => topics.some((topic) => changed.includes(topic)));
  return Promise.all(concerned.map(([, listener]) => listener()));
}

/** @param {unknown} a @param {unknown} b */
const differ = (a, b) => JSON.stringify(a) !== JSON.stringify(b);

/** Returns the topics that have changed. @param {Partial<View>} parts */
function applyView(parts) {
  const changed = /** @type {(keyof View)[]} */ (Object.keys(parts)).filter(
    (key) => key in view && differ(view[key], parts[key]),
  );
  Object.assign(view, Object.fromEntries(changed.map((key) => [key, parts[key]])));
  return changed;
}

let lastViewRevision = 0;
let unsentChanges = 0;
const sendView = oneAtATime(async () => {
  const sent = unsentChanges;
  lastViewRevision = (await post("view", view)).view;
  unsentChanges -= sent;
});

/** Resolves once the page shows the change. @param {Partial<View>} parts */
export function setView(parts) {
  unsentChanges += 1;
  const changed = applyView(parts);
  sendView().catch(() => (unsentChanges = 0));
  return notify(changed);
}

/** Resolves once the page shows what the server had at this call. */
export const refresh = oneAtATime(async () => {
  const [old, changed] = [state, ["state"]];
  try {
    /** @type {State} */
    const next = await get("state");
    const shared = next.view > lastViewRevision && !unsentChanges ? await get("view") : null;
    if (shared && !unsentChanges && next.view > lastViewRevision) changed.push(...applyView(shared));
    lastViewRevision = Math.max(lastViewRevision, next.view);
    [state, outage] = [next, ""];
  } catch (error) {
    const stopped = "The editor's server has stopped. Start it again, and open the URL that it prints.";
    outage = error instanceof TypeError ? stopped : String(error);
  }
  if (changed.includes("selection")) foreignSelections += 1;
  if (state.revision !== old.revision) changed.push("world");
  if (state.level !== old.level) changed.push("level");
  if (state.prefabs !== old.prefabs) changed.push("prefabs");
  if (differ(state.settings, old.settings)) changed.push("settings");
  if (state.paused !== old.paused || state.mode !== old.mode) changed.push("running");
  await notify(changed);
});

/** @param {Id} id @param {number} layer */
export function isHidden(id, layer) {
  const { hidden, hidden_maps } = state.settings.closed;
  return hidden.includes(layer) || hidden_maps.includes(id);
}

/** @param {Id} id @param {number} layer */
export function isEditable(id, layer) {
  const { locked, locked_maps } = state.settings.closed;
  return !isHidden(id, layer) && !locked.includes(layer) && !locked_maps.includes(id);
}

/** Returns a function that fails once another level is open, in which the same ids mean other entities. */
export function levelGuard() {
  const { level } = state;
  return () => {
    if (state.level !== level)
      throw new Error("Another level has been opened meanwhile, so nothing was changed.");
  };
}

export const isRunning = () => !state.paused;
/** Whether the keyboard and the mouse belong to the game. */
export const isPlayed = () => state.mode === "playing" && isRunning() && !state.recording;
/** @param {number} layer */
export const layerName = (layer) => state.settings.layer_names[layer] ?? `Layer ${layer}`;

await refresh();
