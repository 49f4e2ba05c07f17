// Types, rebinds, saves and fails in venus-app's menu example, drawn through OpenGL. Run by play.sh.
import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { heroOf, run, scratch, until } from "./common.js";
import { count, openWindow, xdotool } from "./desktop.js";

const [HERO, WARNING] = [0xffc850, 0xff8c82];
const data = scratch();
const program = join(process.env.BUILT, "examples/menu");
const env = { ...process.env, WGPU_BACKEND: "gl" };
let game;
async function open() {
  game = await openWindow("venus-menu", program, ["--data", data], { env });
  await until("the hero shows", () => count(game.picture(), HERO) > 0);
}
const says = (text) => until(`the game says ${text}`, () => game.said.includes(text));

/** Presses a key, and waits for the top of the picture to change. */
async function choose(key) {
  const heading = () =>
    game
      .picture()
      .pixels.slice(0, 45 * 960)
      .join();
  const before = heading();
  xdotool("key", key);
  await until(`${key} changes the screen`, () => heading() !== before);
}
async function chooseAll(...keys) {
  for (const key of keys) await choose(key);
}
async function saved(slot, ...keys) {
  const file = join(data, `slot-${slot}.json`);
  rmSync(file, { force: true });
  await chooseAll(...keys);
  await until(`${slot} is saved`, () => existsSync(file));
  return heroOf(readFileSync(file, "utf8"));
}

await open();
// Text goes by the layout. Neither it nor the menu's keys move the hero.
await chooseAll("Escape", "n");
run("setxkbmap", "fr");
await chooseAll("eacute", "a", "space", "w", "BackSpace", "d", "Return");
run("setxkbmap", "us");
const named = await saved("quick", "s");
assert.deepEqual([named.name, named.x, named.y, named.cheers], ["éa d", 160, 120, 0]);

await chooseAll("Escape", "b", "w");
await says('W is bound to both "cheer" and "move.up"');
game.picture("menu");
await chooseAll("b", "c", "l");
assert.equal(await game.end(), 0);

// The new key has outlasted a load and a restart. A failed tick saves the game, and waits.
await open();
xdotool("key", "c", "sleep", 0.5, "key", "F8");
await says("this is how an error looks");
await until("the error shows", () => count(game.picture("error"), WARNING) > 0);
assert.equal(heroOf(readFileSync(join(data, "slot-recovery.json"), "utf8")).cheers, 1);
xdotool("key", "c", "sleep", 0.5, "key", "Return", "sleep", 0.5);
assert.equal((await saved("quick", "Escape", "s")).cheers, 1);

game.said = "";
xdotool("key", "F9");
await says("the game is saved");
assert.match(game.said, /went back a moment: this is how a panic looks/);
xdotool("key", "Return", "sleep", 0.5, "key", "d", "sleep", 0.5);
assert.ok((await saved("quick", "Escape", "s")).x > 160);
assert.equal(await game.end(), 0);
console.log("the menu took text and a new key, and the game outlived an error and a panic");
