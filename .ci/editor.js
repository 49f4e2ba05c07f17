// A designer's whole job in headless Chromium, and then the game on the level. Run by play.sh.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assertNotBlank, openBrowser, run, scratch, start, until } from "./common.js";

const { ARENA, SHOTS } = process.env;
const folder = scratch();
const server = start(ARENA, ["--edit", folder]);
const url = new URL(await until("it prints its URL", () => server.said.match(/http\S+(?=\n)/)?.[0]));
const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
const api = async (path) => (await fetch(`${url.origin}/api/${path}`, { headers })).json();
const level = (name) => readFileSync(join(folder, name), "utf8");

const browser = await openBrowser();
const context = await browser.newContext({ viewport: { width: 1440, height: 860 } });
const errors = [];
async function openTab() {
  const tab = await context.newPage();
  tab.on("pageerror", (error) => errors.push(error));
  tab.on("dialog", (dialog) =>
    dialog.type() === "beforeunload" ? dialog.accept() : errors.push(dialog.message()),
  );
  await tab.goto(url.href);
  return tab;
}
const page = await openTab();
const click = (name) => page.getByRole("button", { name, exact: true }).last().click();
const field = (name) => page.locator(`[name="${name}"]`);
const shot = async (name) => assertNotBlank(await page.screenshot({ path: join(SHOTS, `${name}.png`) }));
const equals = (what, wanted, probe) =>
  until(`${what} is ${wanted}`, async () => String(await probe()) === String(wanted));
const ids = async (search) => (await api(`entities?search=${search}`)).rows.map((row) => row.id);
const position = async (id) => (await api(`entity?id=${id}`)).position;
const hasCount = (count) =>
  equals("the list's count", count.toLocaleString("en"), () => page.textContent("#count"));

/** Moves the mouse to a point of the world. */
async function point(x, y) {
  const { view } = await page.evaluate(async () => ({ view: (await import("./store.js")).view }));
  const box = await page.locator("#stage").boundingBox();
  await page.mouse.move(
    box.x + box.width / 2 + (x - view.center[0]) * view.zoom,
    box.y + box.height / 2 + (y - view.center[1]) * view.zoom,
    { steps: 3 },
  );
}
async function drag(from, to = from, button = "left") {
  await page.evaluate(async () => (await import("./stage.js")).caughtUp());
  await point(...from);
  await page.mouse.down({ button });
  await point(...to);
  await page.mouse.up({ button });
}
async function edits(count, act) {
  const { revision } = await api("state");
  await act();
  await equals("the revision", revision + count, () =>
    page.evaluate(async () => (await import("./store.js")).state.revision),
  );
}
async function place(prefab, ...points) {
  await click("Prefabs");
  await page.locator(".card", { has: page.getByText(prefab, { exact: true }) }).click();
  for (const at of points) await edits(1, () => drag(at));
}
async function type(name, text) {
  await field(name).fill(text);
  await field(name).press("Enter");
}

// A click paints the diamond or hexagon that it is in. The cells are 16 by 16.
for (const [orientation, at, cell] of [
  ["isometric", [1, 33], "1,2"],
  [{ hexagonal: ["odd_rows", 8] }, [34, 25], "1,1"],
  [{ staggered: "even_columns" }, [9, 31], "0,1"],
]) {
  await click("New");
  await edits(1, () => click("An empty level"));
  await place("floor tiles", [0, 0]);
  const [id] = await ids("tile-map");
  const command = { op: "set", id, path: "2d:tile-map.orientation", json: JSON.stringify(orientation) };
  await edits(1, () =>
    page.evaluate(async (command) => (await import("./store.js")).edit("set", command), command),
  );
  await click("Tiles");
  await click("Tile 2");
  await edits(1, () => drag(at));
  assert.match(JSON.stringify(await api(`entity?id=${id}`)), new RegExp(`cells\\W+${cell}\\W+2\\W`));
  for (let step = 0; step < 3; step++) await edits(1, () => page.keyboard.press("Control+z"));
}

// A room of tiles.
await click("New");
await edits(1, () => click("An empty level"));
await place("floor tiles", [0, 0]);
await click("Tiles");
await click("Tile 2");
await page.keyboard.down("Shift");
await edits(1, () => drag([8, 8], [312, 184]));
await page.keyboard.up("Shift");
await click("Tile 10");
await edits(1, () => drag([8, 8], [312, 8]));
await click("Erase");
await edits(1, () => drag([312, 184]));

// Things in it.
await place("start", [48, 96]);
await place("gem", [97, 63], [160, 128]);
await place("slime", [256, 152]);
await place("door", [240, 8]);
await hasCount(6);
const [[gem, otherGem], [slime]] = [await ids("gem"), await ids("slime")];
assert.deepEqual(await position(gem), [96, 64]);

// A drag snaps, and is one step.
await click("Select");
await edits(1, () => drag([96, 62], [131, 77]));
assert.deepEqual(await position(gem), [128, 80]);
await edits(1, () => page.keyboard.press("Control+z"));
assert.deepEqual(await position(gem), [96, 64]);
await edits(1, () => page.keyboard.press("Control+y"));

await drag([110, 50], [180, 140]);
await page.getByText("2 entities").waitFor();
await page.keyboard.press("Control+d");
await hasCount(8);
await page.keyboard.press("Control+z");
await page.getByText("2 entities").waitFor({ state: "hidden" });
await drag([110, 50], [180, 140]);
await page.getByText("2 entities").waitFor();
await edits(1, () => page.keyboard.press("Control+d"));
await hasCount(8);
await page.keyboard.press("l");
await page.getByLabel("Move to layer", { exact: true }).fill("3");
await edits(1, () => click("Move"));
await page.keyboard.press("Delete");
await hasCount(6);

await click("Lock layer 0");
await drag([160, 126], [200, 126]);
await click("Lock layer 0");
assert.deepEqual(await position(otherGem), [160, 128]);

// Fields: a bad value, markup, a component, a reference, a resource.
await drag([256, 150]);
await type("enemy.hearts", "300");
await page
  .locator(".field", { has: field("enemy.hearts") })
  .locator(".error", { hasText: "300" })
  .waitFor();
await shot("editor-refusal");
await edits(1, () => type("enemy.hearts", "1"));
await field("enemy.speed").fill("5");
await page.keyboard.press("Escape");
await equals("the speed", "38.0", () => field("enemy.speed").inputValue());
await click("Edit enemy as JSON");
await field("enemy").fill(`{"hearts": 1, "sight": 7}`);
await edits(1, () => click("Apply"));
await click("Edit enemy as JSON");
await equals("the sight", "7.0", () => field("enemy.sight").inputValue());
await edits(1, () => type("enemy.sight", "Infinity"));
const markup = "<img src=x onerror=alert(1)>";
await edits(1, () => type("name", markup));
await page.locator(".row", { hasText: markup }).waitFor();
await edits(1, () => page.getByLabel("Add a component").selectOption("2d:parallax"));
await edits(1, () => click("Remove 2d:parallax"));
await click("Pick an entity for 2d:body.ground");
await edits(1, () => click(`gem · ${gem}`));
await click("Resources");
await edits(1, () => type("progress.score", "9007199254740993"));
await click("Selection");

await page.keyboard.press("Control+s");
await page.getByLabel("Save as").fill("first");
await page.keyboard.press("Enter");
await equals("the title", "first.json", () => page.title());
const saved = level("first.json");
for (const part of [
  `"enemy": {"hearts": 1, "sight": "Infinity"}`,
  `"ground": "${gem}"`,
  "9007199254740993",
  markup,
  `"0,0": "10*20"`,
]) {
  assert.ok(saved.includes(part), `${part} is not in ${saved}`);
}

// Play, with keys; stop.
await click("Play");
const [hero] = await until("a hero arrives", async () => (await ids("hero")).length && ids("hero"));
await equals("the focus", "stage", () => page.evaluate(() => document.activeElement.id));
await page.keyboard.down("s");
await until("the hero walks", async () => (await position(hero))[1] > 110);
await page.keyboard.up("s");
await click("Pause");
await click("Timing");
await page.getByText("physics").waitFor();
const { tick } = await api("state");
await click("Step");
await equals("the tick", tick + 1, async () => (await api("state")).tick);
await click("Events");
await page.getByText("Action", { exact: true }).waitFor();
await shot("editor-playing");
await click("Stop");
await hasCount(6);
assert.deepEqual(await position(slime), [256, 152]);

// A second tab and a reloaded one show the same; unsaved work and a changed file are warned of.
await edits(1, () => type("enemy.speed", ".5"));
const second = await openTab();
await page.bringToFront();
await page.reload();
for (const tab of [page, second]) {
  await equals("the speed", "0.5", () => tab.locator('[name="enemy.speed"]').inputValue());
  await equals("the title", "first.json • unsaved", () => tab.title());
}
await second.close();
await click("Open");
await click("first.json");
await page.getByText("Unsaved changes", { exact: true }).waitFor();
await click("Cancel");
writeFileSync(join(folder, "first.json"), `// Changed elsewhere.\n${saved}`);
await page.locator("#banner", { hasText: "changed on disk" }).waitFor();
await click("Save");
await click("Overwrite it");
await equals("the title", "first.json", () => page.title());
assert.equal(
  level("first.json")
    .split("\n")
    .filter((line) => !saved.includes(line)).length,
  1,
);

// The bot takes both gems, and leaves by the door.
const played = run(ARENA, "--level", join(folder, "first.json"), "--bot", "--ticks", "330");
assert.match(played, /in arena\/crypt.tmx, score 90071992547410/);

await click("New");
await edits(1, () => click("From the garden"));
await click("Prefabs");
await page.locator("#search").fill("slime");
await hasCount(4);
await page.locator(".row").first().click();
await page.locator("#search").fill("");
await page.getByLabel("Colliders").check();
await field("enemy.speed").waitFor();
await page.evaluate(async () => (await import("./stage.js")).caughtUp());
await shot("editor");

// 100,000 entities: only the rows in sight exist.
const crowd = Array.from({ length: 100_000 }, (_, number) => ({
  name: `thing ${number}`,
  components: { "2d:transform": { position: [(number % 400) * 20, Math.floor(number / 400) * 20] } },
}));
writeFileSync(join(folder, "crowd.json"), JSON.stringify({ entities: crowd }));
await click("Open");
await click("crowd.json");
await hasCount(100_000);
await page.locator("#list").evaluate((list) => (list.scrollTop = list.scrollHeight));
await page.getByText("thing 99999", { exact: true }).waitFor();
assert.ok((await page.locator(".row").count()) < 200);
await page.locator("#search").fill("thing 5432");
await hasCount(11);

assert.deepEqual(errors, []);
assert.equal(await page.locator("img").count(), 0);
await browser.close();
server.kill();
console.log("the editor made a level, and the game played it");
