// Serves a built game on loopback, and opens it in headless Chromium.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { openBrowser, until } from "./common.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

export async function openSite(name, options) {
  const server = createServer((request, response) => {
    const file = join(process.env.SITES, name, basename(request.url.split("?")[0]) || "index.html");
    if (!existsSync(file)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": TYPES[extname(file)] }).end(readFileSync(file));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const browser = await openBrowser();
  const page = await browser.newPage(options);
  const screen = await page.context().newCDPSession(page);
  await page.addInitScript(() => {
    window.pads = [];
    navigator.getGamepads = () => window.pads;
  });
  const errors = [];
  const site = {
    page,
    said: [],
    async go(query = "") {
      site.said = [];
      await page.goto(`http://127.0.0.1:${server.address().port}/${query}`);
      await page.waitForFunction(() => !document.querySelector("#status").textContent.includes("Loading"));
    },
    says: (text) =>
      until(`the game says ${text}`, () => {
        assert.deepEqual(errors, []);
        return site.said.find((line) => line.includes(text));
      }),
    loseFocus: () =>
      page.evaluate(() => ["blur", "focus"].forEach((call) => document.querySelector("canvas")[call]())),
    /** Returns the text of a file in the game's storage, or null. */
    async stored(key) {
      const packed = await page.evaluate((key) => localStorage.getItem(key), key);
      return packed && gunzipSync(Buffer.from(packed, "base64")).toString();
    },
    /** Holds a finger down while `meanwhile` runs. */
    async touch(x, y, meanwhile) {
      await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }] });
      await meanwhile();
      await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    },
    /** Plugs in a mock gamepad, with its left stick at `x` and the button of the index `down` pressed. */
    setGamepad: (state) =>
      page.evaluate(({ x = 0, down }) => {
        const button = (_, index) => ({
          pressed: index === down,
          touched: false,
          value: Number(index === down),
        });
        const buttons = Array.from({ length: 17 }, button);
        const own = {
          id: "mock",
          index: 0,
          connected: true,
          mapping: "standard",
          axes: [x, 0, 0, 0],
          buttons,
        };
        window.pads[0] ??= Object.create(Gamepad.prototype);
        for (const [name, value] of Object.entries(own))
          Object.defineProperty(window.pads[0], name, { value, configurable: true });
      }, state),
    async close() {
      assert.deepEqual(errors, []);
      await browser.close();
      server.close();
    },
  };
  page.on("console", (message) => (message.type() === "error" ? errors : site.said).push(message.text()));
  page.on("pageerror", (error) => errors.push(error));
  return site;
}
