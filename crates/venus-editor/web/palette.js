// The palettes of prefabs to place and tiles to paint.
import { get } from "./api.js";
import { byId, clipped, make, oneAtATime, smallButton } from "./dom.js";
import { thumbnail } from "./images.js";
import { labelOf } from "./list.js";
import { catalog, isRunning, on, setView, view } from "./store.js";

/**
 * The tile map that is being painted.
 * @type {{id: Id | null, layer: number, grid: Tiles | null, maps: Row[]}}
 */
export const tiles = { id: null, layer: 0, grid: null, maps: [] };

function prefabCards() {
  const cards = [{ name: null, parts: [] }, ...catalog.prefabs].map(({ name, parts }) => {
    const [ariaPressed, onclick] = [
      String(view.tool === "place" && view.prefab === name),
      () => setView({ tool: "place", prefab: name }),
    ];
    const picture = thumbnail(parts, 64);
    picture.style.margin = "-10px";
    return make(
      "button",
      { className: "card", ariaPressed, onclick },
      parts.length ? picture : make("i", { className: "blank" }, "◆"),
      clipped(name ?? "(empty)"),
    );
  });
  return [make("div", { className: "cards" }, ...cards)];
}

function tileCards() {
  if (!tiles.grid)
    return [
      make(
        "p",
        { className: "faint" },
        "The level has no tile map. Place a prefab that has one, or add a 2d:tile-map to an entity.",
      ),
    ];
  const menu = make(
    "select",
    { ariaLabel: "Tile map" },
    ...tiles.maps.map((map) =>
      make("option", { value: map.id, selected: map.id === tiles.id }, `${labelOf(map)}  ·  ${map.id}`),
    ),
  );
  menu.onchange = () => setView({ map: menu.value });
  const flips = [
    ["x", "Flip X"],
    ["y", "Flip Y"],
    ["d", "Diagonal"],
  ].map(([flip, text]) => {
    const isOn = view.flips.includes(flip);
    return Object.assign(
      smallButton(text, text, () =>
        setView({ flips: isOn ? view.flips.replace(flip, "") : view.flips + flip }),
      ),
      { ariaPressed: String(isOn) },
    );
  });
  const cards = tiles.grid.tiles.map((picture, index) => {
    const [tile, title] = [index + 1, `Tile ${index + 1}`];
    return make(
      "button",
      {
        className: "tile",
        title,
        ariaLabel: title,
        ariaPressed: String(view.tile === tile),
        onclick: () => setView({ tool: "paint", tile }),
      },
      thumbnail([picture], 32),
    );
  });
  return [
    make("div", { className: "bar" }, "Paint on", menu, ...flips),
    make("div", { className: "cards" }, ...cards),
  ];
}

function show() {
  if (view.shelf === "prefabs") byId("shelf").replaceChildren(...prefabCards());
  if (view.shelf === "tiles") byId("shelf").replaceChildren(...tileCards());
}

let shown = "";

const findMap = oneAtATime(async () => {
  if (view.shelf !== "tiles" || (isRunning() && tiles.grid)) return;
  /** @type {Row[]} */
  const found = (await get("entities", { search: "2d:tile-map", limit: 500 })).rows;
  const maps = found.filter((row) => row.components.includes("2d:tile-map"));
  const map = maps.find(({ id }) => id === view.map) ?? maps[0];
  Object.assign(tiles, {
    id: map?.id ?? null,
    layer: map?.layer ?? 0,
    maps,
    grid: map ? await get("tiles", { id: map.id }) : null,
  });
  const contents = JSON.stringify(tiles);
  if (contents === shown) return;
  shown = contents;
  show();
});

on(["selection"], () => {
  const [id] = view.selection;
  if (view.selection.length === 1 && tiles.maps.some((map) => map.id === id)) setView({ map: id });
});
on(["world", "shelf", "map"], findMap);
on(["shelf", "tool", "prefab", "tile", "flips"], show);
