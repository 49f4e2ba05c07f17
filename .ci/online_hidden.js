// Plays arena online in a tab of a Chromium with a window, and then hides and freezes that tab. Run by play.sh.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { assertNotBlank, run, scratch, start, startRelay, until } from "./common.js";
import { openWindow } from "./desktop.js";

const { ARENA, SHOTS, SITES } = process.env;
const relay = await startRelay("--serve", join(SITES, "arena"));
const flags = `--relay ${relay} --room HIDE --players 2 --bot --data ${scratch()}`;
const native = await openWindow("Arena", ARENA, flags.split(" "));

// Playwright makes every tab count as visible, so this speaks the DevTools protocol itself.
const chrome = start(
  process.env.CHROMIUM ?? run("which", "chromium").trim(),
  [
    ...["--remote-debugging-pipe", `--user-data-dir=${scratch()}`, "--no-first-run", "--window-size=660,560"],
    ...["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"],
    ...["--disable-component-update", "--disable-sync", "--log-level=3", "about:blank"],
    ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
  ],
  { stdio: Array(5).fill("pipe") },
);
const [tab, answers] = [{ said: "" }, []];
let unread = "";
chrome.stdio[4].on("data", (text) => {
  const messages = (unread + text).split("\0");
  unread = messages.pop();
  for (const { id, method, params, result, error } of messages.map((message) => JSON.parse(message))) {
    if (method === "Runtime.consoleAPICalled") tab.said += `${params.args[0].value}\n`;
    assert.equal(error, undefined);
    answers[id]?.(result);
  }
});
process.on("exit", (code) => code && console.error(`the tab said: ${tab.said}`));
const call = (method, params, sessionId) =>
  new Promise((answer) => {
    const id = answers.push(answer) - 1;
    chrome.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
  });

const { targetId } = await call("Target.createTarget", { url: "about:blank" });
const { sessionId } = await call("Target.attachToTarget", { targetId, flatten: true });
const inTab = (method, params) => call(method, params, sessionId);
const says = (side, text) => until(`a side says ${text}`, () => side.said.includes(text));
await inTab("Runtime.enable");
await inTab("Page.navigate", { url: `${relay}/?room=HIDE&bot` });
await says(tab, "has started");
await sleep(3000);
const picture = Buffer.from((await inTab("Page.captureScreenshot")).data, "base64");
writeFileSync(join(SHOTS, "arena-online.png"), picture);
assertNotBlank(picture);

// A hidden tab plays on, with no frames.
await call("Target.createTarget", { url: "about:blank" });
await until(
  "the tab is hidden",
  async () => (await inTab("Runtime.evaluate", { expression: "document.hidden" })).result.value,
);
await sleep(3000);
await until("the tab plays", () => native.said.lastIndexOf("lagging") <= native.said.lastIndexOf("is back"));
native.said = "";
await sleep(8000);
assert.equal(native.said, "");

// A frozen one is left behind, and catches up.
await inTab("Debugger.enable");
await inTab("Debugger.pause");
await says(native, "player 1 is lagging");
await sleep(3000);
tab.said = "";
await inTab("Debugger.resume");
await call("Target.activateTarget", { targetId });
await says(tab, "caught up");
await says(native, "player 1 is back");
await sleep(2000);
assert.doesNotMatch(native.said + tab.said, /differs|disconnected/);

call("Browser.close");
await until("Chromium ends", () => chrome.exitCode !== null);
native.kill();
console.log("a hidden tab played on, and a frozen one caught up");
