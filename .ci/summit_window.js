// Plays summit's menus and its start with real keys and a mouse, in a window. Run by play.sh.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { heroOf, scratch, until } from "./common.js";
import { openWindow, xdotool } from "./desktop.js";

const ACCENT = 0xffd666;
const data = scratch();
const read = (name) => existsSync(join(data, name)) && readFileSync(join(data, name), "utf8");
let game;

/** Returns where text in the accent's colour is, which shows the screen and its focus. */
const accents = () =>
  game.picture().pixels.reduce((sum, pixel, index) => sum + (pixel === ACCENT ? index : 0), 0);
async function open() {
  game = await openWindow("Summit", join(process.env.BUILT, "summit"), ["--data", data]);
  await until("the title shows", accents);
}
async function choose(...keys) {
  for (const key of keys) {
    const before = accents();
    xdotool("key", key);
    await until(`${key} changes the screen`, () => accents() !== before);
  }
}

await open();
game.picture("summit-title");
await choose("Down", "Return", "Down", "Left", "Up", "Up", "Up", "Return");
await choose("Down", "Down", "Down", "Down", "Return", "z");
game.picture("summit-controls");
await choose("Escape", "Escape", "Up", "Return", "Down", "Return");
await until("a new game is saved", () => read("slot-2.json"));

// The hermit stops the hero, and only the new key ends the conversation.
xdotool("keydown", "d");
await until("the hermit speaks", accents);
game.picture("summit-dialogue");
const hero = await until("the hero walks on", async () => {
  xdotool("keydown", "d", "key", "z", "sleep", 0.2, "keyup", "d");
  const before = read("slot-2.json");
  await game.loseFocus(() => until("losing the focus saves", () => read("slot-2.json") !== before));
  // It has also paused the game.
  await choose("Down", "Escape");
  return [heroOf(read("slot-2.json"))].find((now) => now.x > 230);
});
assert.equal(await game.end(), 0);
const { volumes, bindings } = JSON.parse(read("settings.json"));
assert.deepEqual([volumes.music.toFixed(1), bindings[0].jump], ["0.9", ["Z", "GamepadSouth"]]);

// The mouse continues that game, and pauses it.
await open();
for (const [x, y] of [
  [480, 305],
  [400, 270],
  [924, 36],
]) {
  const before = accents();
  xdotool("mousemove", "--window", game.id, x, y, "click", 1, "sleep", 1);
  await until(`a click at ${x}, ${y} changes the screen`, () => accents() !== before);
}
game.picture("summit-paused");
assert.equal(await game.end(), 0);
const resumed = heroOf(read("slot-2.json"));
assert.ok(resumed.tick > hero.tick && resumed.x >= hero.x && !read("slot-1.json"));
assert.doesNotMatch(game.said.replace(/.*there is no sound.*/, ""), /warning/);
console.log("summit's menus took keys and clicks, and its slot and options lasted");
