// Makes a new game, checks its code, and plays it in a window. Run by play.sh.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { heroOf, run, scratch, until } from "./common.js";
import { count, openWindow, xdotool } from "./desktop.js";

const BACKGROUND = 0x2e524a;
const { BUILT } = process.env;
const [cwd, home] = [join(scratch(), "coins"), scratch()];
run(join(BUILT, "cargo-venus"), "new", cwd);
// Unoptimized, the engine's dependencies are those that have been built already.
const shared = ["--config", 'profile.dev.package."*".opt-level=0'];
for (const words of [
  ["fmt", "--check"],
  ["clippy", ...shared],
  ["build", ...shared],
]) {
  const { status, stderr } = spawnSync("cargo", words, { cwd, encoding: "utf8" });
  assert.ok(status === 0 && !stderr.includes("warning"), stderr);
}

const env = { ...process.env, XDG_DATA_HOME: home };
const slot = join(home, "coins", "slot-auto.json");
let game = await openWindow("coins", "cargo", ["run", "--quiet", ...shared], { cwd, env });
const shows = (what, holds) => until(`the window shows ${what}`, () => holds(game.picture()));
await shows("the game", (picture) => count(picture, BACKGROUND) > 500_000);

/** Holds a key until the autosave, which losing the focus writes, has the hero where `holds` wants. */
function walk(key, holds) {
  return until(`${key} walks`, async () => {
    rmSync(slot, { force: true });
    xdotool("keydown", key, "sleep", 0.2, "keyup", key);
    await game.loseFocus(() => until("the game saves", () => existsSync(slot)));
    return [heroOf(readFileSync(slot, "utf8"))].find(holds);
  });
}
let hero = await walk("d", (hero) => hero.coins > 0);
game.picture("new-game");
// These are the key codes of the keys where an English keyboard has W and S.
for (const [layout, code, sign] of [
  ["fr", 25, -1],
  ["ru", 39, 1],
]) {
  run("setxkbmap", layout);
  hero = await walk(code, (now) => sign * (now.y - hero.y) > 0);
}
run("setxkbmap", "us");

// An edited prefab reaches the running game.
const prefabs = join(cwd, "assets/prefabs.json");
const original = readFileSync(prefabs, "utf8");
writeFileSync(prefabs, original.replace('"z": 1', '"z": 1, "tint": "#000000"'));
await shows("a black hero", (picture) => count(picture, 0) > 500);
writeFileSync(prefabs, original);
await shows("the old hero", (picture) => count(picture, 0) === 0);

// A broken image is a message, and a good one reaches the running game.
const image = join(cwd, "assets/things.png");
const art = (picture) => picture.pixels.slice(60 * 960, 440 * 960).filter((pixel) => pixel !== BACKGROUND);
writeFileSync(image, "not an image");
await until("the broken image is reported", () => game.said.includes("things.png"));
assert.ok(art(game.picture()).length > 0 && count(game.picture(), 0xff00ff) === 0);
copyFileSync("crates/arena/assets/arena/tiles.png", image);
await shows("arena's grass", (picture) => count(picture, 0x5fa850) > 100);

xdotool("windowsize", "--sync", game.id, 640, 600);
await shows("black bars", (picture) => picture.width === 640 && count(picture, 0) >= 640 * 240);
xdotool("key", "F11");
await shows("a full screen", (picture) => picture.width === 1280 && count(picture, BACKGROUND) > 800_000);
xdotool("key", "F11");
await shows("a window again", (picture) => picture.width === 640);

const busy = () => readFileSync(`/proc/${game.pid}/stat`, "utf8").split(" ").slice(13, 15);
const hundredths = () => busy().reduce((sum, time) => sum + Number(time), 0);
xdotool("windowminimize", "--sync", game.id);
await until("the hidden game rests", async () => {
  const before = hundredths();
  await sleep(1000);
  return hundredths() - before < 5;
});
xdotool("windowactivate", "--sync", game.id);
assert.equal(await game.end(), 0);
assert.equal(game.said.match(/there is no sound/g)?.length ?? 0, existsSync("/dev/snd") ? 0 : 1, game.said);

// The program needs no folder beside it, goes on from its save, and follows the display's scale.
rmSync(cwd, { recursive: true });
const program = join(BUILT, "coins");
game = await openWindow("coins", program, [], { env: { ...env, WINIT_X11_SCALE_FACTOR: "1.25" } });
await shows("a larger picture", (picture) => picture.width === 1200 && count(picture, BACKGROUND) > 700_000);
const resumed = await walk("a", (now) => now.x < hero.x);
assert.deepEqual([resumed.y, resumed.coins >= hero.coins], [hero.y, true]);
assert.doesNotMatch(game.said, /things/);

// Ctrl+C loses nothing either.
rmSync(slot);
xdotool("keydown", "s", "sleep", 0.5, "keyup", "s");
game.kill("SIGINT");
assert.deepEqual(await once(game, "close"), [0, null]);
assert.ok(heroOf(readFileSync(slot, "utf8")).y > hero.y);

for (const [without, message] of [
  [{ DISPLAY: "" }, "there is no display"],
  [{ WGPU_BACKEND: "metal" }, "there is no working graphics driver"],
]) {
  const { status, stderr } = spawnSync(program, { env: { ...env, ...without }, encoding: "utf8" });
  assert.ok(status === 1 && stderr.includes(message), stderr);
}
console.log("the new game's window took three layouts, a reload, resizing and hiding, and kept its save");
