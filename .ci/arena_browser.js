// Plays the wasm build in Chromium, and holds its checksums against the desktop's. Run by arena.sh.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { assertNotBlank, openBrowser, playArena, run, scratch, until } from "./common.js";

const { ARENA, SHOTS, WEB } = process.env;
const types = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const server = createServer((request, response) => {
  const file = join(WEB, basename(request.url.split("?")[0]) || "index.html");
  if (!existsSync(file)) return response.writeHead(404).end();
  response.writeHead(200, { "content-type": types[extname(file)] }).end(readFileSync(file));
}).listen(0, "127.0.0.1");
await once(server, "listening");
const url = `http://127.0.0.1:${server.address().port}/`;

const browser = await openBrowser();
const page = await browser.newPage({ viewport: { width: 960, height: 580 } });
let said = [];
const errors = [];
page.on("console", (message) => (message.type() === "error" ? errors : said).push(message.text()));
page.on("pageerror", (error) => errors.push(error));
const waitForLine = (start) =>
  until(`the game says ${start}`, () => {
    assert.deepEqual(errors, []);
    return said.find((line) => line.startsWith(start));
  });

async function assertSameChecksum(query, ...flags) {
  said = [];
  await page.goto(`${url}?bot&ticks=600${query}`);
  const native = run(ARENA, "--bot", "--ticks", "600", ...flags)
    .trim()
    .split("\n")
    .at(-1);
  assert.equal(await waitForLine("checksum"), native);
  console.log(`both: ${native}`);
}

const later = join(scratch(), "later.json");
run(ARENA, "--bot", "--ticks", "1500", "--save", later);
await assertSameChecksum("");
await page.setInputFiles("input", later);
await until("the save is stored", () => page.evaluate(() => localStorage.getItem("arena-save.json")));
await assertSameChecksum("&level=arena-save.json", "--level", later);

await page.goto(url);
await page.waitForFunction(() => document.querySelector("canvas").onkeydown);
const named = (key) => ({ Up: "ArrowUp" })[key] ?? key;
async function press(key, answer) {
  said = [];
  await page.keyboard.press(key);
  await waitForLine(answer);
}
const setFocus = (has) =>
  page.evaluate((has) => {
    // A headless page always has focus.
    document.hasFocus = () => has;
    window.dispatchEvent(new Event(has ? "focus" : "blur"));
  }, has);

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
  loseFocus: () => setFocus(false).then(() => setFocus(true)),
  screenshot: async () => assertNotBlank(await page.screenshot({ path: join(SHOTS, "browser.png") })),
});

assert.deepEqual(errors, []);
await browser.close();
server.close();
console.log("the browser took keys, mouse, focus, saves and a rewind");
