// The palette of prefabs.
import { catalog, reloadCatalog } from "./catalog.js";
import { byId, clipped, h, render, smallButton } from "./dom.js";
import { thumbnail } from "./images.js";
import { act } from "./queue.js";
import { on, setView, view } from "./store.js";

/** @param {string} name */
export const editPrefab = (name) => act(() => setView({ editedPrefab: name, details: "prefab" }));

function show() {
  const cards = [{ name: null, parts: [], cell_size: null }, ...catalog.prefabs].map(
    ({ name, parts, cell_size }) =>
      h(
        "div",
        { key: name ?? "", className: "card" },
        h(
          "button",
          {
            ariaPressed: String(view.tool === "place" && view.prefab === name),
            onclick: () => act(() => setView({ tool: "place", prefab: name })),
          },
          parts.length
            ? thumbnail(parts, 48)
            : h("i", { className: "blank", ariaHidden: "true" }, cell_size ? "▦" : "◆"),
          clipped(name ?? "(empty)"),
        ),
        name !== null && smallButton("Edit", `Edit ${name}`, () => editPrefab(name)),
      ),
  );
  render(byId("shelf-prefabs"), h("div", { className: "cards" }, cards));
}

on(["tool", "prefab"], show);
on(["prefabs"], () => reloadCatalog().then(show));
