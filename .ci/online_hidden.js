// Plays arena online in a tab of a Chromium with a window, and then hides and freezes that tab. Run by play.sh.
import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { assertNotBlank, run, scratch, start, startRelay, until } from "./common.js";
import { openWindow } from "./desktop.js";

const { ARENA, SHOTS, SITES } = process.env;
const relay = await startRelay("--serve", join(SITES, "arena"));
const flags = `--relay ${relay} --room HIDE --players 2 --bot --data ${scratch()}`;
const native = await openWindow("Arena", ARENA, flags.split(" "));

// Playwright's own launch makes every tab count as visible, and turns throttling off.
const chrome = start(process.env.CHROMIUM ?? run("which", "chromium").trim(), [
  ...["--remote-debugging-port=0", `--user-data-dir=${scratch()}`, "--no-first-run", "--window-size=640,480"],
  ...["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"],
  ...["--disable-component-update", "--disable-sync", ...(process.getuid() === 0 ? ["--no-sandbox"] : [])],
  "about:blank",
]);
const address = await until("Chromium listens", () => chrome.said.match(/ws:\/\/\S+/)?.[0]);
const browser = await chromium.connectOverCDP(address, { noDefaults: true });
const [page] = browser.contexts()[0].pages();
const tab = { said: "" };
page.on("console", (message) => (tab.said += `${message.text()}\n`));
const says = (side, text) => until(`a side says ${text}`, () => side.said.includes(text));
await page.goto(`${relay}/?room=HIDE&bot`);
await says(tab, "has started");
await sleep(3000);
assertNotBlank(await page.screenshot({ path: join(SHOTS, "arena-online.png") }));

// A hidden tab plays on, with no frames.
const other = await browser.contexts()[0].newPage();
await other.bringToFront();
await until("the tab is hidden", () => page.evaluate(() => document.hidden));
await sleep(3000);
await until("the tab plays", () => native.said.lastIndexOf("lagging") <= native.said.lastIndexOf("is back"));
native.said = "";
await sleep(8000);
assert.equal(native.said, "");

// A frozen one is left behind, and catches up.
const tools = await page.context().newCDPSession(page);
await tools.send("Debugger.enable");
await tools.send("Debugger.pause");
await says(native, "player 1 is lagging");
await sleep(3000);
tab.said = "";
await tools.send("Debugger.resume");
await page.bringToFront();
await says(tab, "caught up");
await says(native, "player 1 is back");
await sleep(2000);
assert.doesNotMatch(native.said + tab.said, /differs|disconnected/);

await (await browser.newBrowserCDPSession()).send("Browser.close");
await until("Chromium ends", () => chrome.exitCode !== null);
native.kill();
console.log("a hidden tab played on, and a frozen one caught up");
