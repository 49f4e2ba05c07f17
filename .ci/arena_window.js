// Plays the desktop game through xdotool. Run by arena.sh.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { playArena, run, scratch, until } from "./common.js";

const { ARENA, SHOTS } = process.env;
const [save, later] = ["save.json", "later.json"].map((name) => join(scratch(), name));
run(ARENA, "--bot", "--ticks", "1500", "--save", later);

const game = spawn(ARENA, ["--save", save], { stdio: ["ignore", "pipe", "inherit"] });
process.on("exit", () => game.kill());
let said = "";
game.stdout.on("data", (text) => (said += text));
const find = () =>
  spawnSync("xdotool", ["search", "--onlyvisible", "--name", "^Arena$"], { encoding: "utf8" }).stdout.trim();
const window = await until("the window opens", find);
const xdotool = (...words) => run("xdotool", ...words);
xdotool("windowfocus", "--sync", window);

async function press(key, answer) {
  said = "";
  xdotool("key", key);
  await until(`${key} answers`, () => said.includes(answer));
}

await playArena({
  laterSave: readFileSync(later, "utf8"),
  down: (key) => xdotool("keydown", key),
  up: (key) => xdotool("keyup", key),
  clickRight: () => xdotool("mousemove", "--window", window, "900", "300", "click", "1"),
  async save() {
    await press("F5", "saved");
    return readFileSync(save, "utf8");
  },
  async load(text) {
    writeFileSync(save, text);
    await press("F9", "loaded");
  },
  // The key comes up while another window has the keyboard and the mouse.
  async loseFocus() {
    const other = spawn("xeyes", ["-geometry", "50x50+1200+650"]);
    const eyes = await until("xeyes opens", () =>
      spawnSync("xdotool", ["search", "--onlyvisible", "--name", "xeyes"], {
        encoding: "utf8",
      }).stdout.trim(),
    );
    xdotool("windowfocus", "--sync", eyes);
    xdotool("keyup", "Up");
    xdotool("windowfocus", "--sync", window);
    other.kill();
  },
  screenshot() {
    const dump = execFileSync("xwd", ["-silent", "-id", window], { maxBuffer: 1 << 26 });
    writeFileSync(join(SHOTS, "window.xwd"), dump);
    const pixels = new Uint32Array(Uint8Array.from(dump.subarray(-960 * 540 * 4)).buffer);
    const grass = pixels.filter((pixel) => (pixel & 0xffffff) === 0x5fa850).length;
    assert.ok(grass > pixels.length / 4, `only ${grass} pixels show grass`);
  },
});

xdotool("key", "Escape");
assert.deepEqual(await once(game, "exit"), [0, null]);
console.log("the window took keys, mouse, focus, saves and a rewind");
