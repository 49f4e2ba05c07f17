// Handles keyboard shortcuts, and forwards keys to the game while a level is played.
import { duplicate, frameSelection, moveToLayer, nudge, remove, selectAll } from "./actions.js";
import { post } from "./api.js";
import { byId } from "./dom.js";
import { open, save, saveAs } from "./files.js";
import { canvas } from "./stage.js";
import { command, isRunning, setView, state, view } from "./store.js";
import { pickTool, play } from "./toolbar.js";
import { cancelGesture, held } from "./tools.js";

/** @type {Set<string>} */
const down = new Set();

/**
 * Converts the browser's name for a key to the engine's.
 * @param {string} code
 */
function gameKey(code) {
  const name = code
    .replace(/^(Key|Arrow)/, "")
    .replace(/^Digit/, "Key")
    .replace(/^(Shift|Control|Alt)(Left|Right)$/, "$2$1");
  return /^([A-Z]|Key\d|Up|Down|Left|Right|Space|Enter|(Left|Right)(Shift|Control|Alt))$/.test(name)
    ? name
    : null;
}

/** @param {() => unknown} change */
function sendKeysToGame(change) {
  const before = down.size;
  change();
  if (down.size !== before) return post("keys", { down: [...down] });
}

function escape() {
  if (cancelGesture()) return;
  if (state.mode === "playing") return command("stop");
  setView(view.tool === "select" ? { selection: [] } : { tool: "select" });
}

/**
 * These shortcuts also work while the user is typing in a field.
 * @type {Record<string, () => unknown>}
 */
const GLOBAL_SHORTCUTS = {
  "Ctrl+s": save,
  "Ctrl+Shift+s": saveAs,
  "Ctrl+o": open,
  "Ctrl+enter": () => (isRunning() ? command("pause") : play()),
};
/** @type {Record<string, () => unknown>} */
const SHORTCUTS = {
  ...GLOBAL_SHORTCUTS,
  "Ctrl+z": () => command("undo"),
  "Ctrl+y": () => command("redo"),
  "Ctrl+Shift+z": () => command("redo"),
  "Ctrl+d": duplicate,
  "Ctrl+a": selectAll,
  "Ctrl+f": () => byId("search").focus(),
  delete: remove,
  backspace: remove,
  escape,
  l: moveToLayer,
  f: () => frameSelection(canvas),
  v: () => pickTool("select"),
  p: () => pickTool("place"),
  b: () => pickTool("paint"),
  e: () => pickTool("erase"),
  g: () => setView({ snap: !view.snap }),
  c: () => setView({ colliders: !view.colliders }),
};
for (const [side, x, y] of /** @type {const} */ ([
  ["left", -1, 0],
  ["right", 1, 0],
  ["up", 0, -1],
  ["down", 0, 1],
])) {
  SHORTCUTS[`arrow${side}`] = () => nudge([x, y]);
  SHORTCUTS[`Shift+arrow${side}`] = () => nudge([x * view.grid, y * view.grid]);
}

addEventListener("keydown", (event) => {
  const [target, control] = [/** @type {HTMLElement} */ (event.target), event.ctrlKey || event.metaKey];
  const name = `${control ? "Ctrl+" : ""}${event.shiftKey ? "Shift+" : ""}${event.key.toLowerCase()}`;
  const key = gameKey(event.code);
  if (document.querySelector("dialog")) return;
  if (key && !control && target === canvas && state.mode === "playing" && isRunning()) {
    event.preventDefault();
    return sendKeysToGame(() => down.add(key));
  }
  held.space ||= event.key === " " && target === canvas;
  // In a field with no pending input, undo and redo apply to the level.
  const isTyping =
    target.matches("input:not([type=checkbox]), textarea, select") &&
    !(/^Ctrl.*[zy]$/.test(name) && target.matches("#inspector input") && !target.dataset.typed);
  const action = (isTyping ? GLOBAL_SHORTCUTS : SHORTCUTS)[name];
  if (!action) return;
  event.preventDefault();
  // Leaving the field applies what was typed, so that it is part of the save.
  if (isTyping) target.blur();
  return action();
});

addEventListener("keyup", (event) => {
  held.space &&= event.key !== " ";
  return sendKeysToGame(() => down.delete(gameKey(event.code) ?? ""));
});
canvas.onblur = () => sendKeysToGame(() => down.clear());
