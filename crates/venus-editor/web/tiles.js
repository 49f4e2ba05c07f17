// The palette of tiles, in their tilesets' own layout, with the stamp and the terrains.
import { ask, prompt } from "./dialogs.js";
import { byId, h, inputOf, note, render, smallButton } from "./dom.js";
import { Drag } from "./drag.js";
import { picture, thumbnail } from "./images.js";
import { activeMap, activeTerrain, maps, onMaps, terrains } from "./maps.js";
import { drawTile, flipStamp } from "./painting.js";
import { act, command } from "./queue.js";
import { isEditable, on, setView, state, view } from "./store.js";

const SIZE = 32;
/** The neighbours that a terrain's tile can join, clockwise from above. Each has one bit. */
const AROUND = [
  [0, -1],
  [1, -1],
  [1, 0],
  [1, 1],
  [0, 1],
  [-1, 1],
  [-1, 0],
  [-1, -1],
];
/** A collection of images has no columns of its own. */
const DEFAULT_COLUMNS = 12;

let editsTerrain = false;
/** The tiles that are being picked. @type {string[][] | null} */
let picked = null;

/** @typedef {{image: string, first: number, columns: number, count: number}} Sheet */

/** @returns {Sheet[]} */
function sheets() {
  let next = 1;
  return (activeMap?.grid.tilesets ?? []).map(({ image, columns, count }) => ({
    image,
    columns: columns || DEFAULT_COLUMNS,
    count,
    first: (next += count) - count,
  }));
}

const paintingTool = () => (view.tool === "bucket" ? "bucket" : "paint");

/** @param {Sheet} sheet @param {Point} from @param {Point} to */
function block({ first, columns, count }, from, to) {
  const limits = [columns, Math.ceil(count / columns)];
  const [across, down] = [0, 1].map((axis) => {
    const [a, b] = [from, to].map((point) =>
      Math.max(0, Math.min(limits[axis] - 1, Math.floor(point[axis]))),
    );
    return Array.from({ length: Math.abs(a - b) + 1 }, (_, step) => Math.min(a, b) + step);
  });
  return down.map((y) => across.map((x) => String(y * columns + x < count ? first + y * columns + x : 0)));
}

/** @param {(all: Terrain[]) => Terrain[]} change */
const changeTerrains = (change) => command("settings", { terrains: change(state.settings.terrains) });

/** A tile's middle adds it to the terrain or takes it out, and its sides and corners say what it joins. @param {Sheet} sheet @param {Point} at */
function toggleJoin({ image, columns, count }, at) {
  const [index, part] = [
    Math.floor(at[1]) * columns + Math.floor(at[0]),
    at.map((along) => Math.floor((along % 1) * 3) - 1),
  ];
  const bit = AROUND.findIndex((step) => String(step) === String(part));
  return changeTerrains((all) =>
    all.map((terrain) => {
      if (terrain.name !== view.terrain || terrain.image !== image || index >= count) return terrain;
      const { [index]: joins, ...others } = terrain.tiles;
      return {
        ...terrain,
        tiles:
          bit < 0 && joins !== undefined
            ? others
            : { ...others, [index]: bit < 0 ? 0 : (joins ?? 0) ^ (1 << bit) },
      };
    }),
  );
}

/** @param {Sheet} sheet @param {PointerEvent} event */
function press(sheet, event) {
  const grid = /** @type {HTMLElement} */ (event.currentTarget);
  const drag = new Drag(event, ({ clientX, clientY }) => {
    const { left, top } = grid.getBoundingClientRect();
    return [(clientX - left) / SIZE, (clientY - top) / SIZE];
  });
  return act(async () => {
    if (editsTerrain && activeTerrain()) return toggleJoin(sheet, drag.start.at);
    const isDone = await drag.follow(() => {
      picked = block(sheet, drag.start.at, drag.now.at);
      show();
    });
    picked = null;
    if (isDone)
      await setView({ stamp: block(sheet, drag.start.at, drag.now.at), terrain: null, tool: paintingTool() });
    show();
  });
}

/** The stamp is taken for a picture of an island: each of its tiles joins those around it. */
async function addTerrain() {
  const hint =
    "It starts with the picked tiles, each joined to those around it, as in a block of 3 by 3. Then you can mark more.";
  const name = await prompt("New terrain", "", "Add", hint);
  if (!name) return;
  await act(async () => {
    const number = (/** @type {number} */ x, /** @type {number} */ y) => parseInt(view.stamp[y]?.[x] ?? "0");
    const isIn = (/** @type {Sheet} */ { first, count }, /** @type {number} */ tile) =>
      tile >= first && tile < first + count;
    const sheet = sheets().find((sheet) => view.stamp.flat().some((tile) => isIn(sheet, parseInt(tile))));
    if (!sheet) throw new Error("Pick some of the terrain's tiles in the palette first.");
    if (terrains().some((terrain) => terrain.name === name))
      throw new Error(`There is a terrain "${name}" already.`);
    /** @type {Terrain["tiles"]} */
    const tiles = {};
    for (const [y, row] of view.stamp.entries())
      for (const x of row.keys())
        if (isIn(sheet, number(x, y)))
          tiles[number(x, y) - sheet.first] = AROUND.reduce(
            (joins, [right, down], bit) => joins | (number(x + right, y + down) ? 1 << bit : 0),
            0,
          );
    await changeTerrains((all) => [...all, { name, image: sheet.image, tiles }]);
    editsTerrain = true;
    await setView({ terrain: name, tool: paintingTool() });
  });
}

/** @param {Terrain} terrain */
async function removeTerrain({ name, image }) {
  if (
    await ask(
      `Delete the terrain "${name}"?`,
      "The tiles that were painted with it stay. This can't be undone.",
      "Delete it",
    )
  )
    await act(() =>
      changeTerrains((all) => all.filter((other) => other.name !== name || other.image !== image)),
    );
}

/** @param {Tiles} grid */
function stampPicture({ tiles }) {
  const [{ stamp }, size] = [view, 56];
  const pictures = [...new Set(stamp.flat())].flatMap((tile) => tiles[parseInt(tile) - 1] ?? []);
  return picture(size, pictures, stamp, (context) => {
    const scale = size / Math.max(stamp.length, stamp[0].length);
    for (const [y, row] of stamp.entries())
      for (const [x, tile] of row.entries()) {
        context.setTransform(scale, 0, 0, scale, (x + 0.5) * scale, (y + 0.5) * scale);
        if (tiles[parseInt(tile) - 1]) drawTile(context, tiles[parseInt(tile) - 1], tile);
      }
  });
}

/** @param {NonNullable<typeof activeMap>} map */
function controls(map) {
  const terrain = activeTerrain();
  const onchange = (/** @type {Event} */ event) => act(setView.bind(null, { map: inputOf(event).value }));
  const options = maps.toReversed().map(({ id, label }) => h("option", { key: id, value: id }, label));
  const flips = /** @type {const} */ ([
    ["x", "Flip X"],
    ["y", "Flip Y"],
    ["turn", "Turn"],
  ]).map(([how, text]) =>
    smallButton(
      text,
      `${text} (${how === "turn" ? "Z" : how.toUpperCase()})`,
      () => act(() => flipStamp(how)),
      { disabled: Boolean(terrain) },
    ),
  );
  const terrainButtons = terrains().map(({ name }) =>
    smallButton(
      name,
      `Terrain ${name}`,
      () => act(() => setView({ terrain: name === view.terrain ? null : name, tool: paintingTool() })),
      { ariaPressed: String(name === terrain?.name) },
    ),
  );
  function toggleEditing() {
    editsTerrain = !editsTerrain;
    show();
  }
  return h(
    "div",
    { className: "tile-controls" },
    h(
      "div",
      { className: "bar" },
      "Paint on",
      h("select", { ariaLabel: "Tile map", className: "grow", value: map.id, onchange }, options),
    ),
    !isEditable(map.id, map.layer) && h("p", { className: "error" }, "This map is locked or hidden."),
    h(
      "div",
      { className: `bar stamp ${terrain ? "off" : ""}` },
      stampPicture(map.grid),
      h("div", { className: "bar" }, flips),
    ),
    h(
      "div",
      { className: "bar" },
      "Terrain",
      terrainButtons,
      smallButton("New…", "Make a terrain from the picked tiles", addTerrain),
    ),
    terrain &&
      h(
        "div",
        { key: "terrain", className: "bar" },
        smallButton("Mark tiles", "Mark the terrain's tiles", () => act(toggleEditing), {
          ariaPressed: String(editsTerrain),
        }),
        smallButton("Delete", `Delete the terrain ${terrain.name}`, () => removeTerrain(terrain)),
      ),
    terrain &&
      editsTerrain &&
      note(
        "Click a tile's middle to add or remove it, and each side or corner at which the terrain goes on.",
      ),
  );
}

/** @param {number | undefined} joins */
const joinMarks = (joins) =>
  joins !== undefined &&
  [[0, 0], ...AROUND.filter((_, bit) => joins & (1 << bit))].map(([x, y]) =>
    h("i", { style: `grid-area: ${y + 2} / ${x + 2}` }),
  );

/** @param {Sheet} sheet @param {Tiles} grid */
function palette(sheet, grid) {
  const terrain = activeTerrain();
  const own = terrain?.image === sheet.image ? terrain.tiles : {};
  const chosen = new Set((picked ?? (terrain ? [] : view.stamp)).flat().map((tile) => parseInt(tile)));
  const tiles = grid.tiles.slice(sheet.first - 1, sheet.first - 1 + sheet.count).map((tile, index) => {
    const number = sheet.first + index;
    // A click comes through `press`, so this is for the keyboard.
    const onclick = (/** @type {MouseEvent} */ event) =>
      event.detail === 0 &&
      act(() => setView({ stamp: [[String(number)]], terrain: null, tool: paintingTool() }));
    const ariaPressed = String(chosen.has(number) || (index in own && !editsTerrain));
    return h(
      "button",
      { className: "tile", title: `Tile ${number}`, ariaLabel: `Tile ${number}`, ariaPressed, onclick },
      thumbnail([tile], SIZE),
      editsTerrain && joinMarks(own[index]),
    );
  });
  return h(
    "div",
    {
      className: "tileset",
      style: `grid-template-columns: repeat(${sheet.columns}, ${SIZE}px)`,
      onpointerdown: (event) => event.button === 0 && press(sheet, event),
    },
    tiles,
  );
}

function show() {
  const map = activeMap;
  editsTerrain &&= view.terrain !== null;
  if (view.shelf !== "tiles") return;
  const none = maps.length
    ? "Select a tile map, under Layers or in the level."
    : "The level has no tile map. Place a prefab that has one, or add a 2d:tile-map to an entity.";
  const palettes = map?.grid.tiles.length
    ? sheets().map((sheet) => palette(sheet, map.grid))
    : note("This map has no tiles: give it a tileset in the inspector.");
  render(
    byId("shelf-tiles"),
    map ? [controls(map), h("div", { className: "tilesets" }, palettes)] : note(none),
  );
}

on(["shelf", "stamp", "terrain", "settings"], show);
onMaps(show);
