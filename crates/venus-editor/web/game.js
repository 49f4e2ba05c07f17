// Passes the keyboard and the mouse to a level that is being played.
import { post } from "./api.js";
import { canvas, toWorld } from "./camera.js";
import { isPlayed, on, report } from "./store.js";

/** @type {Record<string, string>} */
const OTHER_NAMES = {
  Quote: "Apostrophe",
  Backquote: "GraveAccent",
  BracketLeft: "LeftBracket",
  BracketRight: "RightBracket",
};
const KEYS =
  /^([A-Z]|K(ey|p)\d|Kp(Decimal|Divide|Multiply|Subtract|Add|Enter)|Up|Down|Left|Right|Space|Enter|Tab|Backspace|Insert|Delete|Home|End|Page(Up|Down)|(Left|Right)(Shift|Control|Alt)|Comma|Minus|Period|Slash|Semicolon|Equal|Backslash)$/;
const BUTTONS = ["MouseLeft", "MouseMiddle", "MouseRight"];

/** Converts the browser's name for a key to the engine's. @param {string} code */
function gameKey(code) {
  const name = code
    .replace(/^(Key|Arrow)/, "")
    .replace(/^Digit/, "Key")
    .replace(/^Numpad/, "Kp")
    .replace(/^(Shift|Control|Alt)(Left|Right)$/, "$2$1");
  return OTHER_NAMES[code] ?? (KEYS.test(name) ? name : null);
}

/** @type {Set<string>} */
const down = new Set();
/** @type {PointerEvent | null} */
let mouse = null;
/** The states to send. Each press and release has its own, so that a quick tap isn't lost. @type {{down: string[], pointer: Point | null}[]} */
const unsent = [];
let sentPointer = "";

async function send() {
  const pointer = mouse && toWorld(mouse);
  sentPointer = String(pointer);
  if (unsent.push({ down: [...down], pointer }) > 1) return;
  while (unsent.length) {
    await post("keys", unsent[0]).catch(report);
    unsent.shift();
  }
}

/** @param {string | null | undefined} key @param {boolean} isDown */
function set(key, isDown) {
  if (!key || down.has(key) === isDown) return;
  if (isDown) down.add(key);
  else down.delete(key);
  send();
}

/** Returns whether the game has taken the key. @param {KeyboardEvent} event */
export function pressForGame(event) {
  const key = isPlayed() ? gameKey(event.code) : null;
  set(key, true);
  return key !== null;
}

export const releaseAll = () => [...down].forEach((key) => set(key, false));

// The pointer's place in the world also changes when only the camera moves.
function followPointer() {
  if (isPlayed() && !unsent.length && mouse && String(toWorld(mouse)) !== sentPointer) send();
  requestAnimationFrame(followPointer);
}
followPointer();

canvas.addEventListener("pointermove", (event) => (mouse = event));
canvas.addEventListener("pointerdown", (event) => (mouse = event));
canvas.addEventListener("mousedown", (event) => isPlayed() && set(BUTTONS[event.button], true));
addEventListener("mouseup", (event) => set(BUTTONS[event.button], false));
addEventListener("keyup", (event) => set(gameKey(event.code), false));
addEventListener("blur", releaseAll);
on(["running"], () => isPlayed() || releaseAll());
