// The keyboard shortcuts.
import { copy, cut, duplicate, moveToLayer, nudge, paste, remove, selectAll } from "./actions.js";
import { canvas, frameSelection } from "./camera.js";
import { questionCount } from "./dialogs.js";
import { byId } from "./dom.js";
import { cancelDrags } from "./drag.js";
import { hasDraft } from "./drafts.js";
import { open, save, saveAs } from "./files.js";
import { FIELDS } from "./focus.js";
import { pressForGame } from "./game.js";
import { flipStamp } from "./painting.js";
import { act, command } from "./queue.js";
import { select } from "./selection.js";
import { isRunning, setView, state, view } from "./store.js";
import { play, stepBy } from "./timeline.js";
import { pickTool, pointer } from "./tools.js";

/** @typedef {(event: KeyboardEvent) => unknown} Shortcut */

/**
 * Makes a shortcut that queues a job. If an earlier job asks a question before that job's turn, the key
 * was probably typed for its dialog, and is dropped.
 * @param {() => unknown} job @returns {Shortcut}
 */
const queued = (job) => () => {
  const count = questionCount;
  return act(() => count === questionCount && job());
};

function escape() {
  if (state.mode === "playing") return command("stop");
  return view.tool === "select" ? select([]) : pickTool("select");
}

/** These work while the user is typing in a field too. @type {Record<string, Shortcut>} */
const EVERYWHERE = {
  "Ctrl+s": save,
  "Ctrl+Shift+s": saveAs,
  "Ctrl+o": open,
  "Ctrl+enter": queued(() => (isRunning() ? command("pause") : play())),
};

/** These work unless the focused field has something of its own to undo. @type {Record<string, Shortcut>} */
const HISTORY = {
  "Ctrl+z": queued(() => command("undo")),
  "Ctrl+y": queued(() => command("redo")),
  "Ctrl+Shift+z": queued(() => command("redo")),
  "Ctrl+f": () => byId("search").focus(),
};

/** @type {Record<string, Shortcut>} */
const OUTSIDE_FIELDS = {
  ",": () => state.mode === "editing" || stepBy(-1),
  ".": () => state.mode === "editing" || stepBy(1),
};

/** These work only while the canvas has the focus, so that no key that is meant for a panel deletes anything. @type {Record<string, Shortcut>} */
const ON_CANVAS = {
  "Ctrl+d": queued(duplicate),
  "Ctrl+a": queued(selectAll),
  "Ctrl+c": queued(copy),
  "Ctrl+x": queued(cut),
  "Ctrl+v": (event) => queued(paste.bind(null, pointer.at))(event),
  "Ctrl+Shift+v": queued(() => paste(null)),
  delete: queued(remove),
  backspace: queued(remove),
  escape: (event) => cancelDrags() || queued(escape)(event),
  l: moveToLayer,
  f: queued(frameSelection),
  g: queued(() => setView({ snap: !view.snap })),
  c: queued(() => setView({ colliders: !view.colliders })),
  x: queued(() => flipStamp("x")),
  y: queued(() => flipStamp("y")),
  z: queued(() => flipStamp("turn")),
};
for (const [key, tool] of /** @type {const} */ ([
  ["v", "select"],
  ["h", "shape"],
  ["p", "place"],
  ["b", "paint"],
  ["e", "erase"],
  ["u", "bucket"],
  ["i", "eyedropper"],
]))
  ON_CANVAS[key] = queued(() => pickTool(tool));
for (const [side, x, y] of /** @type {const} */ ([
  ["left", -1, 0],
  ["right", 1, 0],
  ["up", 0, -1],
  ["down", 0, 1],
])) {
  ON_CANVAS[`arrow${side}`] = (event) => nudge([x, y], event.repeat);
  ON_CANVAS[`Shift+arrow${side}`] = (event) => nudge([x * view.grid, y * view.grid], event.repeat);
}

/** @param {HTMLElement} field */
const isResting = (field) =>
  !hasDraft(field) &&
  (field instanceof HTMLSelectElement ||
    (field instanceof HTMLInputElement &&
      (field.type === "number" ||
        (field.selectionStart === 0 && field.selectionEnd === field.value.length))));

/** The keys that were down when the game last had them. They must not turn into shortcuts if it pauses. @type {Set<string>} */
const heldForGame = new Set();

addEventListener("keydown", (event) => {
  const [target, control] = [/** @type {HTMLElement} */ (event.target), event.ctrlKey || event.metaKey];
  if (document.querySelector("dialog") || event.defaultPrevented) return;
  const [isInField, isOnCanvas] = [target.matches(FIELDS), target === canvas];
  if (!isInField && !control && (pressForGame(event) || (event.repeat && heldForGame.has(event.code)))) {
    heldForGame.add(event.code);
    return event.preventDefault();
  }
  // A field that has been applied keeps the focus, but a space over the canvas isn't meant to replace its text.
  if (event.key === " " && (isOnCanvas || (pointer.at && (!isInField || isResting(target))))) {
    event.preventDefault();
    canvas.focus();
    pointer.hasSpace = true;
  }
  const name = `${control ? "Ctrl+" : ""}${event.shiftKey ? "Shift+" : ""}${event.key.toLowerCase()}`;
  const hasOwnUndo = isInField && (hasDraft(target) || !target.closest("#inspector"));
  const shortcut =
    EVERYWHERE[name] ??
    (hasOwnUndo ? null : HISTORY[name]) ??
    (isInField ? null : OUTSIDE_FIELDS[name]) ??
    (isOnCanvas ? ON_CANVAS[name] : null);
  if (!shortcut) return name === "escape" && canvas.focus();
  event.preventDefault();
  // Leaving a field applies what was typed, so that it is part of the save.
  if (name in EVERYWHERE) canvas.focus();
  return shortcut(event);
});

addEventListener("keyup", (event) => {
  heldForGame.delete(event.code);
  pointer.hasSpace &&= event.key !== " ";
});
addEventListener("blur", () => (pointer.hasSpace = false));
