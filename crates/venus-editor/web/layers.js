// The layer panel, which hides, locks and selects layers.
import { layerNumber } from "./actions.js";
import { byId, make, prompt, smallButton } from "./dom.js";
import { on, setView, state, view } from "./store.js";

/** @param {"hidden" | "locked"} list @param {string} verb @param {number} layer */
function toggle(list, verb, layer) {
  const isOn = view[list].includes(layer);
  const flip = () =>
    setView({ [list]: isOn ? view[list].filter((other) => other !== layer) : [...view[list], layer] });
  return Object.assign(smallButton(verb, `${verb} layer ${layer}`, flip), { ariaPressed: String(isOn) });
}

let shown = "";

on(["state", "hidden", "locked", "layer"], () => {
  const counts = new Map(state.layers.map(({ layer, entities }) => [layer, entities]));
  const layers = [...new Set([...counts.keys(), view.layer ?? 0])].sort((a, b) => b - a).slice(0, 500);
  const contents = JSON.stringify([state.layers, view.hidden, view.locked, view.layer]);
  if (contents === shown) return;
  shown = contents;
  byId("layers").replaceChildren(
    ...layers.map((layer) =>
      make(
        "div",
        {
          className: layer === view.layer ? "layer on" : "layer",
          title: "Pick it, to place new entities there",
          onclick: () => setView({ layer: layer === view.layer ? null : layer }),
        },
        make(
          "span",
          {},
          `Layer ${layer} `,
          make("span", { className: "faint" }, `(${counts.get(layer) ?? 0})`),
        ),
        toggle("hidden", "Hide", layer),
        toggle("locked", "Lock", layer),
      ),
    ),
  );
});

byId("add-layer").onclick = async () => {
  const text = await prompt(
    "Pick a layer",
    String((state.layers.at(-1)?.layer ?? 0) + 1),
    "Pick",
    "New entities will go there.",
  );
  if (text) setView({ layer: layerNumber(text) });
};
