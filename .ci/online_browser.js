// Two Chromium tabs and a native process play arena through a relay, which also serves the page. One tab is
// reloaded in mid-game, and all end with one checksum. Run by play.sh.
import assert from "node:assert/strict";
import { join } from "node:path";
import { openBrowser, start, startRelay, until } from "./common.js";

const { ARENA, SITES } = process.env;
const TICKS = 1800;
const relay = await startRelay("--serve", join(SITES, "arena"));
const browser = await openBrowser();
const context = await browser.newContext();
const errors = [];

async function openTab(query) {
  const tab = { page: await context.newPage(), said: "" };
  tab.page.on("console", (it) =>
    it.type() === "error" ? errors.push(it.text()) : (tab.said += `${it.text()}\n`),
  );
  tab.page.on("pageerror", (error) => errors.push(error));
  await tab.page.goto(`${relay}/?${query}&players=3&headless&bot&ticks=${TICKS}`);
  return tab;
}
const says = (side, pattern) =>
  until(`a side says ${pattern}`, () => {
    assert.deepEqual(errors, []);
    return side.said.match(pattern);
  });

// The first tab draws a code, and plays through the server that it came from.
const first = await openTab("name=Ann");
const [, code] = await says(first, /in the room (\w+)/);
// The address is the link for friends. The tab keeps its own flags for a reload.
assert.equal(new URL(first.page.url()).search, `?room=${code}`);
const second = await openTab(`room=${code.toLowerCase()}&relay=${relay.replace("http", "ws")}`);
await says(second, /in the room/);
const flags = `--relay ${relay} --room ${code} --players 3 --headless --bot --ticks ${TICKS}`;
const native = start(ARENA, flags.split(" "));
const sides = [first, second, native];
for (const side of sides) await says(side, /has started/);

await first.page.waitForTimeout(5000);
first.said = "";
await first.page.reload();
const [, tick] = await says(first, /caught up at tick (\d+)/);
assert.ok(tick > 0 && tick < TICKS, tick);
await says(first, /player 0 is back/);

const checksums = [];
for (const side of sides) checksums.push((await says(side, /checksum (\w+)/))[1]);
assert.deepEqual(checksums, Array(3).fill(checksums[0]));
await until("the native side ends", () => native.exitCode !== null);
assert.equal(native.exitCode, 0);
await browser.close();
console.log(`two tabs and a process end with ${checksums[0]}, after a reload at tick ${tick}`);
