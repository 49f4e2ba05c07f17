// Plays arena in Chromium, and holds its checksums against the desktop's. Run by play.sh.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openSite } from "./browser.js";
import { assertNotBlank, playArena, run, scratch, until } from "./common.js";

const { ARENA, SHOTS } = process.env;
const site = await openSite("arena", { viewport: { width: 960, height: 580 } });
const { page } = site;

async function assertSameChecksum(query, ...flags) {
  await site.go(`?bot&ticks=600${query}`);
  const native = run(ARENA, "--bot", "--ticks", "600", ...flags)
    .trim()
    .split("\n")
    .at(-1);
  assert.equal(await site.says("checksum"), native);
  console.log(`both: ${native}`);
}

const later = join(scratch(), "later.json");
run(ARENA, "--bot", "--ticks", "1500", "--save", later);
await assertSameChecksum("");
await page.setInputFiles("input", later);
await until("the save is stored", () => page.evaluate(() => localStorage.getItem("arena-save.json")));
await assertSameChecksum("&level=arena-save.json", "--level", later);

await site.go();
await page.waitForFunction(() => document.activeElement.tagName === "CANVAS");
const named = (key) => ({ Up: "ArrowUp" })[key] ?? key;
async function press(key, answer) {
  site.said = [];
  await page.keyboard.press(key);
  await site.says(answer);
}

await playArena({
  laterSave: readFileSync(later, "utf8"),
  down: (key) => page.keyboard.down(named(key)),
  up: (key) => page.keyboard.up(named(key)),
  clickRight: () => page.mouse.click(900, 300),
  async save() {
    await press("F5", "saved");
    return page.evaluate(() => localStorage.getItem("arena-save.json"));
  },
  async load(text) {
    await page.evaluate((text) => localStorage.setItem("arena-save.json", text), text);
    await press("F9", "loaded");
  },
  loseFocus: site.loseFocus,
  screenshot: async () => assertNotBlank(await page.screenshot({ path: join(SHOTS, "arena-browser.png") })),
});

await site.close();
console.log("arena's page took keys, mouse, focus, saves and a rewind");
