// Starts the game. The element #status shows why, if it can't.
import start from "./game.js";

const status = document.querySelector("#status") ?? document.createElement("div");
const waiting = status.textContent;
try {
  await start();
  if (status.textContent === waiting) status.textContent = "";
} catch (error) {
  // After a panic, the game has already given a better message.
  if (status.textContent === waiting) status.textContent = `The game couldn't start: ${error}`;
  throw error;
}
