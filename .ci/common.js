// What the checks of windows and pages share.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

export const run = (program, ...words) => execFileSync(program, words, { encoding: "utf8" });

/** Starts a program that ends with this one. All that it prints gathers in `said`. */
export function start(program, flags, options) {
  const child = Object.assign(spawn(program, flags, options), { said: "" });
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (child.said += text));
  process.on("exit", (code) => {
    child.kill();
    if (code) console.error(`${program} said: ${child.said}`);
  });
  return child;
}

/** Starts venus-relay on loopback, and returns its HTTP address. */
export async function startRelay(...flags) {
  const relay = start(join(process.env.BUILT, "venus-relay"), ["--bind", "127.0.0.1:0", ...flags]);
  for (const handle of [relay, relay.stdin, relay.stdout, relay.stderr]) handle.unref();
  return `http://${await until("the relay listens", () => relay.said.match(/127\.0\.0\.1:\d+/)?.[0])}`;
}

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "venus-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

/** Polls until `probe` gives something, so that a slow machine only takes longer. */
export async function until(what, probe) {
  for (const end = Date.now() + 60_000; Date.now() < end; await sleep(50)) {
    const found = await probe();
    if (found) return found;
  }
  assert.fail(`gave up waiting until ${what}`);
}

/** By default it has WebGL, in software. */
export function openBrowser(args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]) {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? run("which", "chromium").trim(), args });
}

export function assertNotBlank(png) {
  const pixels = new Uint32Array(Uint8Array.from(PNG.sync.read(png).data).buffer);
  assert.ok(new Set(pixels).size > 8, "the picture is blank");
}

/** Returns the fields of the hero in a save slot, with its position and the tick. */
export function heroOf(slot) {
  const save = JSON.parse(slot.slice(slot.indexOf("\n")));
  const { components } = save.entities.find((entity) => entity.components.hero);
  const [x, y] = (components["2d:transform"] ?? components.hero).position;
  return { ...components.hero, x, y, tick: save.tick };
}

/** Walks, swings, loads, rewinds and loses focus, through `game`'s keys and saves. */
export async function playArena(game) {
  const state = async () => {
    const save = JSON.parse(await game.save());
    const hero = save.entities.find((entity) => entity.components.hero).components;
    const [x, y] = hero["2d:transform"].position;
    return {
      tick: save.tick,
      x,
      y,
      hero: hero.hero,
      down: save.resources["2d:players"]["0"]?.now.actions ?? 0,
    };
  };
  const when = (what, holds) => until(what, async () => [await state()].find(holds));
  const start = await when("it runs", (now) => now.tick > 5);

  await game.down("a");
  await when("A walks left", (now) => now.x < start.x - 10);
  await game.up("a");
  await game.down("Up");
  const walked = await when("the arrow walks up", (now) => now.y < start.y - 10 && now.hero.facing[1] === -1);
  await game.loseFocus();
  await when("losing focus releases the key", (now) => now.down === 0);
  await game.up("Up");

  await until("a click swings towards the mouse", async () => {
    await game.clickRight();
    return (await state()).hero.facing[0] > 0.5;
  });
  await game.screenshot();

  await game.down("r");
  await when("R rewinds", (now) => now.tick < walked.tick && now.hero.facing[0] <= 0.5);
  await game.up("r");

  await game.load(game.laterSave);
  const loaded = await state();
  assert.ok(loaded.tick >= 1500, `F9 left it at tick ${loaded.tick}`);
}
