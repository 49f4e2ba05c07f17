// The level's tile maps, and the one that is being painted.
import { get } from "./api.js";
import { isRunning, on, state, view } from "./store.js";

/** @type {MapInfo[]} */
export let maps = [];
/** @type {(MapInfo & {grid: Tiles}) | null} */
export let activeMap = null;
/** @type {(() => unknown)[]} */
const listeners = [];

/** @param {() => unknown} listener */
export const onMaps = (listener) => listeners.push(listener);

/** A backdrop, such as a sky, scrolls at its own rate. @param {MapInfo} map */
export const isBackdrop = (map) => map.parallax.some((rate) => rate !== 1);

let loadedAt = 0;

on(["world", "map", "running"], async () => {
  // Measuring large maps would slow a running game.
  if (isRunning() && activeMap?.id === view.map && performance.now() - loadedAt < 2000) return;
  /** @type {MapInfo[]} */
  const all = await get("maps");
  // If the chosen map is gone, no other takes its place unasked.
  const map = view.map
    ? all.find(({ id }) => id === view.map)
    : (all.find((map) => !isBackdrop(map)) ?? all[0]);
  // The map may have gone meanwhile, and another refresh then follows.
  const grid = map && (await get("tiles", { id: map.id }).catch(() => null));
  [maps, activeMap, loadedAt] = [all, grid ? { ...map, grid } : null, performance.now()];
  await Promise.all(listeners.map((listener) => listener()));
});

/** Returns the terrains of the active map's tilesets, each with the number of its tileset's first tile. */
export function terrains() {
  let first = 1;
  return (activeMap?.grid.tilesets ?? []).flatMap(({ image, count }) => {
    first += count;
    return state.settings.terrains
      .filter((terrain) => terrain.image === image)
      .map((terrain) => ({ ...terrain, first: first - count }));
  });
}

export const activeTerrain = () => terrains().find(({ name }) => name === view.terrain);
