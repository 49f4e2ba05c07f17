// The buttons, the title and the warnings around the canvas.
import { frameSelection } from "./actions.js";
import { byId, inputById } from "./dom.js";
import { create, open, save, saveAs } from "./files.js";
import { missing } from "./images.js";
import { canvas, frame } from "./stage.js";
import { command, on, outage, setView, state, view } from "./store.js";

/** @param {View["tool"]} tool */
export const pickTool = (tool) =>
  setView({ tool, shelf: tool === "select" ? view.shelf : tool === "place" ? "prefabs" : "tiles" });

export async function play() {
  await command("play");
  canvas.focus();
}

const clicks = { new: create, open, save, "save-as": saveAs, play, focus: () => frameSelection(canvas) };
for (const [id, action] of Object.entries(clicks)) byId(id).onclick = () => action();
for (const id of ["undo", "redo", "pause", "step", "stop"]) byId(id).onclick = () => command(id);

/** @template {"tool" | "shelf" | "details"} Key @param {Key} key @param {string} prefix @param {View[Key][]} values @param {(value: View[Key]) => void} pick */
function choice(key, prefix, values, pick = (value) => setView({ [key]: value })) {
  for (const value of values) byId(`${prefix}-${value}`).onclick = () => pick(value);
  on([key], () =>
    values.forEach((value) => (byId(`${prefix}-${value}`).ariaPressed = String(view[key] === value))),
  );
}
choice("tool", "tool", ["select", "place", "paint", "erase"], pickTool);
choice("shelf", "tab", ["prefabs", "tiles", "events", "timing"]);
choice("details", "tab", ["selection", "resources"]);

const [snap, grid, colliders] = ["snap", "grid", "colliders"].map(inputById);
snap.onchange = colliders.onchange = () => setView({ snap: snap.checked, colliders: colliders.checked });
grid.onchange = () =>
  grid.valueAsNumber >= 0.01 ? setView({ grid: grid.valueAsNumber }) : (grid.value = String(view.grid));
on(
  ["snap", "grid", "colliders"],
  () => ([snap.checked, grid.value, colliders.checked] = [view.snap, String(view.grid), view.colliders]),
);

on(["state"], () => {
  const { mode, paused, undo, redo, file, unsaved } = state;
  const isPlaying = mode === "playing";
  const enabled = {
    undo,
    redo,
    play: paused,
    pause: !paused,
    stop: isPlaying,
    save: !isPlaying,
    "save-as": !isPlaying,
  };
  for (const [id, isOn] of Object.entries(enabled)) inputById(id).disabled = !isOn;
  [byId("undo").title, byId("redo").title] = [`Undo ${undo ?? ""} (Ctrl+Z)`, `Redo ${redo ?? ""} (Ctrl+Y)`];
  const name = file.name ?? (mode === "attached" ? "The running game" : "Untitled");
  document.title = byId("title").textContent = `${name}${unsaved ? " • unsaved" : ""}`;
  document.body.classList.toggle("playing", isPlaying);
  byId("status").textContent =
    mode === "editing" ? "" : `tick ${state.tick}${isPlaying ? " · Stop discards edits" : ""}`;

  const warnings = [
    outage,
    state.failure && `The game is paused: ${state.failure}`,
    file.changed_on_disk &&
      `${file.name} has changed on disk. Open it again to take that version, or save to keep this one.`,
    frame.partial && "There is too much in view to show it all: zoom in.",
    ...frame.warnings,
    ...[...missing].map((name) => `The image "${name}" is missing.`),
  ].filter(Boolean);
  Object.assign(byId("banner"), { hidden: !warnings.length, textContent: warnings.join("\n") });
  Object.assign(byId("empty"), {
    hidden: state.entities > 0,
    textContent: "An empty level. Pick a prefab below and click to place it, or open a level.",
  });
});
