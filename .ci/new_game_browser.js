// Plays the new game in Chromium, with keys, a touch screen and a mock gamepad. Run by play.sh.
import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { openSite } from "./browser.js";
import { assertNotBlank, heroOf, until } from "./common.js";

const SLOT = "coins/slot-auto.json";
const site = await openSite("coins", { viewport: { width: 640, height: 360 }, hasTouch: true });
const { page } = site;
const shot = async (name) => assertNotBlank(await page.screenshot({ path: join(process.env.SHOTS, name) }));

await page.addInitScript(() => {
  window.pads = [];
  navigator.getGamepads = () => window.pads;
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

const stored = () => page.evaluate((key) => localStorage.getItem(key), SLOT);
/** Repeats `act` until the autosave, which losing the focus writes, has the hero where `holds` wants. */
function play(what, act, holds) {
  return until(what, async () => {
    await act();
    await site.loseFocus();
    const packed = await stored();
    return packed && [heroOf(gunzipSync(Buffer.from(packed, "base64")).toString())].find(holds);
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

const screen = await page.context().newCDPSession(page);
async function pushStickUp() {
  await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 80, y: 240 }] });
  await sleep(200);
  await shot("new-game-touch.png");
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}
hero = await play("the touch stick walks", pushStickUp, (now) => now.y < resumed.y);

const lean = (x) => async () => {
  await page.evaluate((x) => {
    const buttons = Array.from({ length: 17 }, () => ({ pressed: false, touched: false, value: 0 }));
    const own = { id: "mock", index: 0, connected: true, mapping: "standard", axes: [x, 0, 0, 0], buttons };
    window.pads[0] ??= Object.create(Gamepad.prototype);
    for (const [name, value] of Object.entries(own))
      Object.defineProperty(window.pads[0], name, { value, configurable: true });
  }, x);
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
