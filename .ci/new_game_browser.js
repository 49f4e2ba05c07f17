// Plays the new game in Chromium, with keys, a touch screen and a mock gamepad. Run by play.sh.
import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openSite } from "./browser.js";
import { assertNotBlank, heroOf, until } from "./common.js";

const SLOT = "coins/slot-auto.json";
const site = await openSite("coins", { viewport: { width: 640, height: 360 }, hasTouch: true });
const { page } = site;
const shot = async (name) => assertNotBlank(await page.screenshot({ path: join(process.env.SHOTS, name) }));

await page.addInitScript(() => {
  // Notes the loudest sample that is handed to a running audio context.
  window.loudest = null;
  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function (...when) {
    const samples = this.context.state === "running" ? this.buffer.getChannelData(0) : [];
    window.loudest = Math.max(window.loudest, ...samples);
    start.apply(this, when);
  };
});
async function open() {
  await site.go();
  await page.waitForFunction(() => document.activeElement.tagName === "CANVAS");
}

const stored = () => site.stored(SLOT);
/** Repeats `act` until the autosave, which losing the focus writes, has the hero where `holds` wants. */
function play(what, act, holds) {
  return until(what, async () => {
    await act();
    await site.loseFocus();
    const slot = await stored();
    return slot && [heroOf(slot)].find(holds);
  });
}
const hold = (key) => () => page.keyboard.press(key, { delay: 200 });

await open();
await shot("new-game-browser.png");
assert.equal(await page.evaluate(() => window.loudest), null, "sound started before a gesture");
let hero = await play("D walks to the coin", hold("d"), (now) => now.coins > 0);
await until("the coin is heard", () => page.evaluate(() => window.loudest > 0.05));

// The page is left without a warning, as by a reload.
await hold("s")();
await open();
const resumed = await play("A walks", hold("a"), (now) => now.x < hero.x);
assert.ok(resumed.coins >= hero.coins && resumed.y > hero.y, "the save didn't outlast a reload");

const pushStickUp = () => site.touch(80, 240, () => sleep(200).then(() => shot("new-game-touch.png")));
hero = await play("the touch stick walks", pushStickUp, (now) => now.y < resumed.y);

const lean = (x) => async () => {
  await site.setGamepad({ x });
  await sleep(300);
};
const later = (than) => (now) => now.tick > than.tick + 10;
const rested = await play("time passes", lean(0.1), later(hero));
assert.equal(rested.x, hero.x, "a stick within its dead zone moved the hero");
await play("the stick walks", lean(-0.5), (now) => now.x < hero.x);
const steady = await play("time passes", lean(-0.6), () => true);
hero = await play("time passes", lean(-0.6), later(steady));
const speed = ((steady.x - hero.x) * 60) / (hero.tick - steady.tick);
assert.ok(speed > 30 && speed < 55, `half a stick walks at ${speed} of 100`);
const unplug = () => page.evaluate(() => void window.pads.pop()).then(() => sleep(300));
hero = await play("time passes", unplug, later(hero));
assert.equal((await play("time passes", unplug, later(hero))).x, hero.x, "an unplugged stick moved the hero");

// Lost graphics are a message, and the game goes on after a reload.
await hold("d")();
await page.evaluate(() =>
  document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context").loseContext(),
);
await page.getByText("Reload the page").waitFor();
await open();
await play("the walk was kept", hold("w"), (now) => now.x > hero.x);

// Full storage is a message, and the old save stays.
await page.evaluate(() => {
  for (let size = 1 << 22, count = 0; size > 0;) {
    try {
      localStorage.setItem(`filler ${count++}`, "x".repeat(size));
    } catch {
      size >>= 1;
    }
  }
  localStorage.removeItem("coins/slot-auto.previous.json");
  localStorage.setItem("filler", "x".repeat(200));
});
const before = await stored();
await hold("w")();
await site.loseFocus();
await site.says("storage is full");
assert.equal(await stored(), before);
await shot("new-game-full.png");

await site.close();
console.log("the new game's page took keys, touch and a gamepad, made a sound, and kept its save");
