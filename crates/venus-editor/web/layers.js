// The layer panel, which names, hides and locks layers and their tile maps.
import { knownLayers, layerNumber } from "./actions.js";
import { frameSelection } from "./camera.js";
import { prompt } from "./dialogs.js";
import { byId, clipped, h, render, smallButton } from "./dom.js";
import { activeMap, maps, onMaps } from "./maps.js";
import { isTileTool } from "./marks.js";
import { act, command } from "./queue.js";
import { select } from "./selection.js";
import { isEditable, isHidden, layerName, on, selected, setView, state, view } from "./store.js";

const MAX_ROWS = 300;

/** @param {keyof Closed} list @param {number | Id} item @param {string} title */
function toggle(list, item, title) {
  const listed = () => /** @type {(number | Id)[]} */ (state.settings.closed[list]);
  const flip = () => {
    const items = listed().includes(item) ? listed().filter((other) => other !== item) : [...listed(), item];
    return command("settings", { closed: { ...state.settings.closed, [list]: items } });
  };
  return smallButton("", title, () => act(flip), {
    className: `icon ${list.startsWith("hidden") ? "eye" : "lock"}`,
    ariaPressed: String(listed().includes(item)),
  });
}

/** @param {number} layer */
async function rename(layer) {
  const name = await prompt(
    `Name layer ${layer}`,
    state.settings.layer_names[layer] ?? "",
    "Name it",
    "It has this name in all levels of the folder.",
  );
  if (name === null) return;
  await act(() => {
    const others = Object.entries(state.settings.layer_names).filter(([other]) => Number(other) !== layer);
    return command("settings", {
      layer_names: Object.fromEntries(name ? [...others, [layer, name]] : others),
    });
  });
}

/** @param {Id} id @param {number} layer */
const closedClass = (id, layer) =>
  isHidden(id, layer) ? "is-hidden" : isEditable(id, layer) ? "" : "is-locked";

/** @param {MapInfo} map */
function mapRow({ id, label, layer }) {
  const isOn = isTileTool() ? id === activeMap?.id : selected.has(id);
  const onclick = () => act(() => (isEditable(id, layer) ? select([id]) : setView({ map: id })));
  return h(
    "div",
    {
      key: id,
      className: `layer map ${isOn ? "on" : ""} ${closedClass(id, layer)}`,
      onclick,
      ondblclick: () => act(frameSelection),
    },
    clipped(label, "grow"),
    toggle("hidden_maps", id, `Hide the map ${label}`),
    toggle("locked_maps", id, `Lock the map ${label}`),
  );
}

/** @param {number} layer */
function layerRow(layer) {
  const count = state.layers.find((own) => own.layer === layer)?.entities ?? 0;
  const onclick = () => act(() => setView({ layer: layer === view.layer ? null : layer }));
  return [
    h(
      "div",
      {
        key: String(layer),
        className: `layer ${layer === view.layer ? "on" : ""} ${closedClass("", layer)}`,
        onclick,
        ondblclick: () => rename(layer),
      },
      clipped(layerName(layer), "", `Layer ${layer}. Click to place new entities on it.`),
      h("span", { className: "faint grow" }, `(${count})`),
      smallButton("", `Name layer ${layer}`, () => rename(layer), { className: "icon pen" }),
      toggle("hidden", layer, `Hide layer ${layer}`),
      toggle("locked", layer, `Lock layer ${layer}`),
    ),
    maps
      .filter((map) => map.layer === layer)
      .reverse()
      .slice(0, MAX_ROWS)
      .map(mapRow),
  ];
}

const show = () => render(byId("layers"), knownLayers().slice(0, MAX_ROWS).map(layerRow));
on(["world", "settings", "layer", "selection", "tool"], show);
onMaps(show);

byId("add-layer").onclick = async () => {
  const text = await prompt(
    "Add a layer",
    String(knownLayers()[0] + 1),
    "Add",
    "Give its number. Higher layers are drawn over lower ones. New entities will go there.",
  );
  if (text) await act(() => setView({ layer: layerNumber(text) }));
};
