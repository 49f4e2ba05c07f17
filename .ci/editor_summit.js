// Edits summit's typed levels and prefabs, and rewinds a jump. Run by play.sh.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "./common.js";
import { openEditor } from "./editor_page.js";

const editor = await openEditor("summit");
const { page, api, click, press, type, choose, drag, row, shot } = editor;
const { ids, position, value, cells, settled, state, read } = editor;
const prefabs = () => readFileSync(join(editor.root, "assets/prefabs.json"), "utf8");
const changedLines = (old, now) => now.split("\n").filter((line) => !old.split("\n").includes(line));

for (const [level, entity] of Object.entries({ peak: "beacon", mine: "boulder", foothills: "mine mouth" })) {
  await choose("Open", level);
  await page.locator("#search").fill(entity);
  await row(entity).click();
  await shot(`summit-editor-${level}`);
  assert.deepEqual(await page.evaluate(async () => [...(await import("./images.js")).missing]), []);
}
const [level, oldPrefabs, [exit], [start]] = [
  read("foothills.json"),
  prefabs(),
  await ids("mine mouth"),
  await ids("start"),
];
await page.locator("#search").fill("");

// A picker changes one value of the typed file.
await choose("Pick a level for exit.to", "pe");
await press("Control+s");
assert.equal((await value(exit, "exit")).to, "peak");
assert.equal(read("foothills.json"), level.replace('"to": "mine"', '"to": "peak"'));
await press("Control+z");

// Terrain makes a ledge with its edges, above the start.
const ground = (await api("maps")).find(({ label }) => label === "ground").id;
const [x, y] = await position(start);
const [column, line] = [Math.floor(x / 16) + 2, Math.floor(y / 16) - 5];
await editor.lookAt([x + 100, y - 40], 2);
await page.locator(".layer.map", { hasText: /^ground$/ }).click();
await click("Tiles");
await click("Terrain grass");
await drag([column * 16 + 8, line * 16 + 8], [column * 16 + 40, line * 16 + 8]);
assert.deepEqual(await cells(ground, [column, line], [column + 2, line]), ["14 6 8"]);
await shot("summit-editor-terrain");
await press("Control+s");
await settled();
assert.equal(changedLines(level, read("foothills.json")).length, 1);

// An override is marked. An edited prefab reaches the other instances, and its file keeps its form.
const [gem, otherGem] = await ids("gem");
await press("v");
await page.locator("#search").fill(gem);
await page.locator(".row", { hasText: gem }).click();
await type("2d:sprite.z", "9");
await page.locator(".overridden", { has: editor.field("2d:sprite.z") }).waitFor();
await page.getByTitle("Edit the prefab gem").click();
await page.getByText("The prefab gem").waitFor();
await type("2d:sprite.z", "4");
assert.deepEqual([(await value(gem, "2d:sprite")).z, (await value(otherGem, "2d:sprite")).z], [9, 4]);
assert.equal(prefabs(), oldPrefabs.replace('"clip": "gem"}], "z": 3', '"clip": "gem"}], "z": 4'));
await shot("summit-editor-prefab");
await press("Control+z");
await click("Selection");
await click("Make a prefab from the selection");
await page.keyboard.type("high gem\n");
await click("Prefabs");
await page.locator(".card", { hasText: "high gem" }).click();
await drag([x + 48, y - 96]);
const made = await ids("high gem");
assert.deepEqual(await Promise.all(made.map(async (id) => (await value(id, "2d:sprite")).z)), [9, 9]);
assert.match(changedLines(oldPrefabs, prefabs()).join("\n"), /^ {2}"high gem": .*$/);

// Only resources are offered as such, and one that was added can be removed.
await click("Resources");
await click("Add a resource");
await page.locator("dialog .choices button").first().waitFor();
assert.deepEqual(await page.locator("dialog .choices button > :first-child").allTextContents(), [
  "venus:random",
]);
await press("Enter");
await click("Remove venus:random");
await settled();
assert.ok(!JSON.stringify(await api("resources")).includes("venus:random"));

// A jump is played, rewound, and looked at.
await page.locator("#search").fill("kit:camera-follow");
await click("Play");
await page.locator("#count", { hasText: /^1$/ }).waitFor();
await until("the HUD shows", () =>
  page.evaluate(async () => (await import("./stage.js")).frame.images.includes("venus:font")),
);
const [hero] = await ids("kit:camera-follow");
await page.locator(".row").first().click();
await until("the hero lands", async () => (await state()).tick > 40);
const [{ tick: resting }, [, floor]] = [await state(), await position(hero)];
await page.keyboard.down(" ");
await until("the hero jumps", async () => JSON.stringify((await api("monitor")).counts).includes("Jumped"));
await page.keyboard.up(" ");
await click("Pause");
await editor.seek(resting);
assert.equal((await position(hero))[1], floor);
let jump = resting;
while ((await api("seek", { tick: ++jump })) && !JSON.stringify(await api("timeline")).includes("Jumped"))
  assert.ok(jump < resting + 3000);
await page.locator("#tick-events tr", { hasText: "Jumped" }).waitFor();
await page.locator("#tick-changes tr", { hasText: "2d:body.velocity" }).waitFor();
await shot("summit-editor-timeline");

await editor.close("the editor changed summit's levels and prefabs in place, and rewound a jump");
