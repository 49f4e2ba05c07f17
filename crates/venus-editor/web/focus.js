// Who has the focus. A click leaves it only in a field. Otherwise the canvas gets it, and with it the keys.
import { canvas } from "./camera.js";
import { releaseAll } from "./game.js";

export const FIELDS = "input:not([type=checkbox], [type=range], [type=color]), textarea, select";

/** @param {EventTarget | null} target */
const takesFocus = (target) =>
  target instanceof Element && (target.matches(FIELDS) || target.closest("dialog, select") !== null);
let usesMouse = false;
addEventListener("keydown", () => (usesMouse = false), true);
addEventListener(
  "pointerdown",
  (event) => {
    usesMouse = true;
    // What was typed is queued before what the click does.
    if (!takesFocus(event.target)) canvas.focus();
  },
  true,
);
addEventListener("pointerup", () => takesFocus(document.activeElement) || canvas.focus(), true);
addEventListener(
  "change",
  ({ target }) => usesMouse && target instanceof HTMLSelectElement && canvas.focus(),
);
addEventListener("focusin", ({ target }) => takesFocus(target) && releaseAll());
canvas.focus();
