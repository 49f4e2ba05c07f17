// Starts the game. The element #status shows why, if it can't.
import start from "./game.js";

const status = document.querySelector("#status") ?? document.createElement("div");
const canvas = document.querySelector("canvas");

// The canvas would keep these keys from the browser.
const isBrowsers = (/** @type {KeyboardEvent} */ event) =>
  event.metaKey || ["F11", "F12"].includes(event.key);
window.addEventListener("keydown", (event) => isBrowsers(event) && event.stopPropagation(), true);

// A hidden canvas makes the game save and stand still.
canvas?.addEventListener("webglcontextlost", () => {
  canvas.style.display = "none";
  status.textContent = "The browser has reset its graphics. Reload the page to go on.";
});

const waiting = status.textContent;
try {
  await start();
  if (status.textContent === waiting) status.textContent = "";
} catch (error) {
  // After a panic, the game has already given a better message.
  if (status.textContent === waiting) status.textContent = `The game couldn't start: ${error}`;
  throw error;
}
