// The server's state and the shared view, and who is told when they change.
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
/** Why the server doesn't answer. */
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
function tell(changed) {
  if (changed.includes("selection")) selected = new Set(view.selection);
  for (const [topics, listener] of listeners) if (topics.some((topic) => changed.includes(topic))) listener();
}

/** @param {Partial<View>} parts */
function takeView(parts) {
  const differs = (/** @type {keyof View} */ key) => key in view && String(view[key]) !== String(parts[key]);
  const changed = /** @type {(keyof View)[]} */ (Object.keys(parts)).filter(differs);
  Object.assign(view, parts);
  tell(changed);
}

let viewSeen = 0;
let unshared = 0;
const share = oneAtATime(async () => {
  const sent = unshared;
  viewSeen = (await post("view", view)).view;
  unshared -= sent;
});

/** @param {Partial<View>} parts */
export function setView(parts) {
  takeView(parts);
  unshared += 1;
  share().catch(() => (unshared = 0));
}

export const refresh = oneAtATime(async () => {
  const old = state;
  try {
    state = await get("state");
    outage = "";
    if (state.view > viewSeen && !unshared) {
      const [number, shared] = [state.view, await get("view")];
      if (!unshared && number > viewSeen) takeView(shared ?? {});
      viewSeen = Math.max(viewSeen, number);
    }
  } catch (error) {
    outage =
      error instanceof TypeError
        ? "The editor's server has gone. Start it again, and open the URL that it prints."
        : String(error);
  }
  tell(state.revision === old.revision ? ["state"] : ["state", "world"]);
});

/** Returns the entities that it made. @param {string} label @param {Command[]} commands @returns {Promise<Id[]>} */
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
export const isOpen = (layer) => !view.hidden.includes(layer) && !view.locked.includes(layer);
export const isRunning = () => !state.paused;

await refresh();
