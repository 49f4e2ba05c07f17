// Plays arena in a window. Run by play.sh.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { playArena, run, scratch, until } from "./common.js";
import { count, openWindow, xdotool } from "./desktop.js";

const { ARENA } = process.env;
const [save, later] = ["save.json", "later.json"].map((name) => join(scratch(), name));
run(ARENA, "--bot", "--ticks", "1500", "--save", later);
const game = await openWindow("Arena", ARENA, ["--save", save, "--data", scratch()]);

async function press(key, answer) {
  game.said = "";
  xdotool("key", key);
  await until(`${key} answers`, () => game.said.includes(answer));
}

await playArena({
  laterSave: readFileSync(later, "utf8"),
  down: (key) => xdotool("keydown", key),
  up: (key) => xdotool("keyup", key),
  clickRight: () => xdotool("mousemove", "--window", game.id, 900, 300, "click", 1),
  async save() {
    await press("F5", "saved");
    return readFileSync(save, "utf8");
  },
  async load(text) {
    writeFileSync(save, text);
    await press("F9", "loaded");
  },
  loseFocus: () => game.loseFocus(() => xdotool("keyup", "Up")),
  screenshot() {
    const grass = count(game.picture("arena"), 0x5fa850);
    assert.ok(grass > (960 * 540) / 4, `only ${grass} pixels show grass`);
  },
});

assert.equal(await game.end("Escape"), 0);
console.log("arena's window took keys, mouse, focus, saves and a rewind");
