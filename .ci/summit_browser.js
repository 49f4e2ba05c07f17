// Plays summit in Chromium by touch and by a mock gamepad. Run by play.sh.
import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openSite } from "./browser.js";
import { assertNotBlank, heroOf, run, until } from "./common.js";

const [SOUTH, START, DOWN] = [0, 9, 13];
const summit = join(process.env.BUILT, "summit");
const site = await openSite("summit", { viewport: { width: 640, height: 360 }, hasTouch: true });
const { page } = site;
const shot = async (name) =>
  assertNotBlank(await page.screenshot({ path: join(process.env.SHOTS, `${name}.png`) }));
/** Waits for frames, so that a slow machine misses no press. */
async function frames(count = 3) {
  while (count--) await page.evaluate(() => new Promise(requestAnimationFrame));
}
async function open() {
  await site.go();
  await page.waitForFunction(() => document.activeElement.tagName === "CANVAS");
  await frames();
}
async function tap(x, y) {
  await site.touch(x, y, frames);
  await frames();
}
async function press(...buttons) {
  for (const down of buttons.flatMap((button) => [button, undefined])) {
    await site.setGamepad({ down });
    await frames();
  }
}
async function saved() {
  // Losing the focus saves and pauses.
  await site.loseFocus();
  await frames();
  await page.keyboard.press("Escape");
  await frames();
  return heroOf(await site.stored("summit/slot-1.json"));
}
const reaches = (what, act, holds) => until(what, async () => [await act().then(saved)].find(holds));

await site.go("?bot&ticks=6000");
await site.says("won");
assert.equal(await site.says("checksum"), run(summit, "--bot", "--ticks", "6000").trim().split("\n").at(-1));

// A tap beside the box goes on with a line, and one on the first choice picks that.
await open();
await shot("summit-browser-title");
await tap(320, 222);
await tap(320, 144);
await until("a new game is saved", () => site.stored("summit/slot-1.json"));
await frames(10);
const walkAndTalk = () => site.touch(130, 280, () => sleep(400)).then(() => tap(320, 116));
const walked = await reaches("the stick walks past the hermit", walkAndTalk, (now) => now.x > 230);
await site.touch(584, 304, () => frames(6).then(() => shot("summit-browser-touch")));

// After a reload, the gamepad continues that game, and leaves it through the pause menu.
await open();
await press(undefined, SOUTH, SOUTH);
const lean = () => site.setGamepad({ x: -1 }).then(() => sleep(200));
await reaches("the gamepad walks back", lean, (now) => now.tick > walked.tick && now.x < walked.x - 8);
await press(START, DOWN, DOWN);
await shot("summit-browser-paused");
await press(SOUTH, SOUTH, DOWN, SOUTH);
await until("the second slot is begun", () => site.stored("summit/slot-2.json"));

await site.close();
console.log("summit's bot won in Chromium as on the desktop, and touch and a gamepad played it");
