// The buttons, the tabs, the title and the warnings around the canvas.
import { frameSelection } from "./camera.js";
import { byId, inputById } from "./dom.js";
import { Drag } from "./drag.js";
import { create, open, save, saveAs } from "./files.js";
import { missing } from "./images.js";
import { act, command } from "./queue.js";
import { frame } from "./stage.js";
import { on, outage, setView, state, view } from "./store.js";
import { play } from "./timeline.js";
import { pickTool } from "./tools.js";

const clicks = {
  new: create,
  open,
  save,
  "save-as": saveAs,
  play: () => act(play),
  focus: () => act(frameSelection),
};
for (const [id, action] of Object.entries(clicks)) byId(id).onclick = () => action();
for (const id of ["undo", "redo", "pause", "stop"]) byId(id).onclick = () => act(() => command(id));

/** @template {"tool" | "shelf" | "details"} Key @param {Key} key @param {string} prefix @param {View[Key][]} values @param {(value: View[Key]) => unknown} pick */
function choice(key, prefix, values, pick = (value) => setView({ [key]: value })) {
  for (const value of values) byId(`${prefix}-${value}`).onclick = () => act(() => pick(value));
  on([key], () => {
    for (const value of values) {
      byId(`${prefix}-${value}`).ariaPressed = String(view[key] === value);
      if (key === "shelf") byId(`shelf-${value}`).hidden = view[key] !== value;
    }
  });
}
choice("tool", "tool", ["select", "shape", "place", "paint", "erase", "bucket", "eyedropper"], pickTool);
choice("shelf", "tab", ["prefabs", "tiles", "timeline", "events", "timing"]);
choice("details", "tab", ["selection", "resources", "prefab"]);

const [snap, grid, colliders] = ["snap", "grid", "colliders"].map(inputById);
snap.onchange = () => act(setView.bind(null, { snap: snap.checked }));
colliders.onchange = () => act(setView.bind(null, { colliders: colliders.checked }));
grid.onchange = () =>
  grid.valueAsNumber >= 0.01
    ? act(setView.bind(null, { grid: grid.valueAsNumber }))
    : (grid.value = String(view.grid));
on(["snap"], () => (snap.checked = view.snap));
on(["grid"], () => (grid.value = String(view.grid)));
on(["colliders"], () => (colliders.checked = view.colliders));

byId("splitter").onpointerdown = (event) => {
  const [drag, drawer] = [new Drag(event, (now) => [now.clientX, now.clientY]), byId("drawer")];
  return drag.follow(
    () =>
      (drawer.style.height = `${Math.max(80, Math.min(innerHeight - 240, innerHeight - drag.now.at[1]))}px`),
  );
};

function warnings() {
  const { failure, file, recovery_error, settings } = state;
  return [
    outage,
    failure && `The game is paused: ${failure}`,
    file.changed_on_disk &&
      `${file.name} has changed on disk. Open it again to take that version, or save to keep this one.`,
    recovery_error && `Unsaved work isn't being kept: ${recovery_error}`,
    settings.error &&
      `Layer names, terrains, and what is hidden or locked aren't being kept: ${settings.error}`,
    frame.partial && "There is too much in view to show it all: zoom in.",
    ...frame.warnings,
    ...[...missing].map((name) => `The image "${name}" is missing.`),
  ].filter(Boolean);
}

on(["state"], () => {
  const { mode, paused, undo, redo, file, unsaved, played, recording } = state;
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
  const name = recording ?? file.name ?? (played ? "The running game" : "Untitled");
  document.title = byId("title").textContent =
    `${name}${played && file.name ? " • played" : ""}${unsaved && !recording ? " • unsaved" : ""}`;
  document.body.classList.toggle("playing", isPlaying);
  byId("status").textContent = recording ? "a recording" : isPlaying ? "Stop discards edits" : "";
  Object.assign(byId("banner"), { hidden: !warnings().length, textContent: warnings().join("\n") });
  byId("empty").hidden = state.entities > 0;
});
