// A designer's whole job in arena's editor, and then the game on the level. Run by play.sh.
import assert from "node:assert/strict";
import { join } from "node:path";
import { run, until } from "./common.js";
import { openEditor } from "./editor_page.js";

const editor = await openEditor("arena");
const { page, api, click, press, type, choose, field, drag, point, shot, equals } = editor;
const { ids, position, value, cells, settled, state, read } = editor;
const hasCount = (count) =>
  equals("the list's count", count.toLocaleString("en"), () => page.textContent("#count"));
async function place(prefab, ...points) {
  await click("Prefabs");
  await page.locator(".card").getByRole("button", { name: prefab, exact: true }).click();
  for (const at of points) await drag(at);
}

// A click paints the diamond or hexagon that it is in. The cells are 16 by 16.
await place("floor tiles", [0, 0]);
const [floor] = await ids("tile-map");
await click("Tiles");
await click("Tile 2");
for (const [orientation, at, cell] of [
  ["isometric", [1, 33], [1, 2]],
  [{ hexagonal: ["odd_rows", 8] }, [34, 25], [1, 1]],
  [{ staggered: "even_columns" }, [9, 31], [0, 1]],
]) {
  await settled();
  await api("edit", {
    commands: [{ op: "set", id: floor, path: "2d:tile-map.orientation", json: JSON.stringify(orientation) }],
  });
  await page.evaluate(async () => (await import("./store.js")).refresh());
  await drag(at);
  assert.deepEqual(await cells(floor, cell, cell), ["2"]);
  await press("Control+z", "Control+z");
}

// A room: a rectangle, a stamp that is flipped and turned, the eyedropper, the bucket and the eraser.
await drag([8, 8], [312, 184], "Shift");
await editor.button("Tile 25").dragTo(editor.button("Tile 26"));
await drag([24, 168]);
await press("x");
await drag([56, 168]);
await press("z");
await drag([88, 152]);
assert.deepEqual(await cells(floor, [1, 9], [5, 10]), ["2 2 2 2 26xyd", "25 26 26x 25x 25xyd"]);
await drag([24, 168], [40, 168], "Alt");
await drag([24, 152]);
assert.deepEqual(await cells(floor, [1, 9], [3, 9]), ["25 26 2"]);
await click("Tile 3");
await click("Bucket");
await drag([200, 100]);
await click("Erase");
await drag([312, 184]);
assert.deepEqual(await cells(floor, [17, 11], [20, 11]), ["3 3 0 0"]);

// A second map lines up with the first, shows while it is empty, and gets a terrain of walls with a face below.
await place("wall tiles", [37, 3]);
const walls = (await ids("wall tiles"))[0];
assert.deepEqual(await position(walls), [32, 0]);
await press("f");
await settled();
assert.deepEqual((await editor.view()).center, [128, 64]);
await shot("editor-empty-map");
await editor.lookAt([160, 90], 2);
await click("Tiles");
await click("Tile 9");
await click("Make a terrain from the picked tiles");
await page.keyboard.type("wall");
await press("Enter");
await editor.button("Mark the terrain's tiles").waitFor();
await editor.button("Tile 9").click({ position: { x: 16, y: 28 } });
await click("Tile 10");
await shot("editor-terrain");
await click("Mark the terrain's tiles");
await drag([104, 8], [120, 40], "Shift");
assert.deepEqual(await cells(walls, [4, 0], [5, 2]), ["9 9", "9 9", "10 10"]);
await press("e");
await drag([120, 40]);
assert.deepEqual(await cells(walls, [4, 0], [5, 2]), ["9 9", "9 10", "10 0"]);
await drag([104, 8], [120, 40], "Shift");

// Things in it.
await place("start", [48, 96]);
await place("gem", [97, 63], [160, 128]);
await place("slime", [256, 152]);
await place("door", [240, 8]);
await hasCount(7);
const [[gem, otherGem], [slime], [door]] = [await ids("gem"), await ids("slime"), await ids("door")];
assert.deepEqual(await position(gem), [96, 64]);

// A drag snaps, and is one step.
await click("Select");
await drag([96, 62], [131, 77]);
assert.deepEqual(await position(gem), [128, 80]);
await press("Control+z");
assert.deepEqual(await position(gem), [96, 64]);
await press("Control+y");

// Several entities are edited at once, duplicated, and moved to a layer.
await drag([110, 50], [180, 140]);
await page.getByText("2 entities").waitFor();
assert.equal(await field("2d:transform.position.0").getAttribute("placeholder"), "mixed");
await field("pickup").selectOption("heart");
assert.deepEqual([await value(gem, "pickup"), await value(otherGem, "pickup")], ["heart", "heart"]);
await click("Revert pickup to the prefab's value");
await press("Control+d");
await hasCount(9);
await press("l", "3", "Enter");
await page.getByText("Layer 3", { exact: true }).first().waitFor();
await page.locator("dialog").waitFor({ state: "detached" });
await press("Delete");
await hasCount(7);

// Handles rotate and scale, and shape a collider and a joint. At this zoom they are 22 away.
await drag([256, 150]);
await drag([256, 130], [290, 152]);
assert.equal((await value(slime, "2d:transform")).rotation.toFixed(3), "1.571");
await press("Control+z");
await drag([271.5, 167.5], [287, 183]);
assert.equal((await value(slime, "2d:transform")).scale, 2);
await press("Control+z", "h");
await drag([261.5, 152], [266, 152]);
assert.deepEqual((await value(slime, "2d:collider")).shape, { circle: 10 });
await field("2d:collider.shape").selectOption("polygon");
await drag([256, 160], [256, 166]);
await drag([256, 144], [256, 140]);
assert.deepEqual((await value(slime, "2d:collider")).shape.polygon, [
  [-8, 8],
  [0, -12],
  [8, 8],
  [0, 14],
]);
await field("2d:collider.shape").selectOption("box");
await drag([264, 160], [270, 162]);
const { shape, offset } = await value(slime, "2d:collider");
assert.deepEqual([shape, offset], [{ box: [22, 18] }, [3, 1]]);
await choose("Add a component", "joint");
await choose("Pick an entity for 2d:joint.other", "door");
await drag([256, 152], [250, 130]);
await shot("editor-shapes");
const { other, anchor } = await value(slime, "2d:joint");
assert.deepEqual([other, anchor], [door, [-6, -22]]);
await click("Remove 2d:joint");
await press("v");

// Forms: ranges, masks, options, lists, pickers, dragged numbers, raw JSON and markup.
await type("2d:collider.bounce", "2");
await page.locator(".error", { hasText: "at most 1" }).waitFor();
await press("Escape");
await field("2d:collider.category bit 1 (1)").click();
await field("Set 2d:body.density").click();
await type("2d:body.density", ".5");
assert.deepEqual(
  [(await value(slime, "2d:collider")).category, (await value(slime, "2d:body")).density],
  [5, 0.5],
);
await field("Set 2d:body.density").click();
await click("Add to 2d:sprite.parts");
await click("2");
await choose("Pick a clip for 2d:sprite.parts.2.clip", "hea");
assert.equal((await value(slime, "2d:sprite")).parts[2].clip, "heart");
await click("Remove 2d:sprite.parts.2");
await choose("Add a component", "sound");
await choose("Pick a sound for 2d:sound-loop.name", "doo");
assert.equal((await value(slime, "2d:sound-loop")).name, "door");
await click("Remove 2d:sound-loop");
assert.doesNotMatch(await page.locator("#inspector").innerHTML(), /\[`/);
const label = page.locator(".draggable", { hasText: "speed" }).first();
assert.match(
  await page.locator(".draggable", { hasText: "mass" }).getAttribute("title"),
  /heavier|mass of|bod/,
);
await label.hover();
await page.mouse.down();
await page.mouse.move((await label.boundingBox()).x + (await label.boundingBox()).width / 2 + 20, 300, {
  steps: 5,
});
await page.mouse.up();
assert.equal((await value(slime, "enemy")).speed, 48);
await press("Control+z");
assert.equal((await value(slime, "enemy")).speed, 38);
await click("Edit enemy as JSON");
await field("enemy").fill(`{"hearts": 1, "sight": 7}`);
await click("Apply");
await click("Edit enemy as JSON");
await equals("the sight", "7.0", () => field("enemy.sight").inputValue());
await type("enemy.sight", "Infinity");
const markup = "<img src=x onerror=alert(1)>";
await type("name", markup);
await editor.row(markup).waitFor();
await choose("Pick an entity for 2d:body.ground", gem);
await page.locator("#inspector .link", { hasText: "gem" }).click();
await settled();
assert.deepEqual((await editor.view()).selection, [gem]);
await editor.lookAt([160, 90], 2);
await click("Resources");
await type("progress.score", "9007199254740993");

await press("Control+s");
await page.getByLabel("Save as").fill("first");
await press("Enter");
await equals("the title", "first.json", () => page.title());
const saved = read("first.json");
for (const part of [
  `"enemy": {"hearts": 1, "sight": "Infinity"}`,
  `"ground": "${gem}"`,
  "9007199254740993",
  markup,
])
  assert.ok(saved.includes(part), `${part} is not in ${saved}`);

// A played level gets the keys and the mouse.
await editor.row(markup).click();
await click("Play");
const [hero] = await until("a hero arrives", async () => (await ids("hero")).length && ids("hero"));
await page.keyboard.down("s");
await until("the hero walks", async () => (await position(hero))[1] > 110);
await page.keyboard.up("s");
await until("a click swings towards the mouse", async () => {
  const [x, y] = await position(hero);
  await drag([x - 60, y]);
  return (await value(hero, "hero")).facing[0] < -0.9;
});
await click("Pause");
await click("Timing");
await page.locator("#shelf-timing").getByText("physics").first().waitFor();
await click("Events");
await page.locator("#shelf-events").getByText("Action", { exact: true }).first().waitFor();

// The timeline goes back to the swing, shows who handled it, and plays on from before it.
const { tick: end } = await state();
await click("Step");
await editor.row("hero").click();
await editor.seek(1);
await page.locator("#tick", { hasText: `tick 1 of ${end + 1}` }).waitFor();
assert.deepEqual(await position(hero), [48, 96]);
let swing = end + 1;
while ((await api("seek", { tick: --swing })) && !JSON.stringify(await api("timeline")).includes("PlaySound"))
  assert.ok(swing > 1);
await page.evaluate(async () => (await import("./store.js")).refresh());
await press(",", ",");
assert.equal((await state()).tick, swing - 2);
await press(".", ".");
await page.locator("#tick-events tr", { hasText: "PlaySound" }).first().waitFor();
await page.locator("#tick-changes", { hasText: "hero." }).waitFor();
await shot("editor-timeline");
await editor.seek(2);
await click("Play on from here");
await until("it plays on", async () => (await state()).tick > 10);
assert.deepEqual(await position(hero), [48, 96]);
await click("Stop");
await hasCount(7);
assert.deepEqual(await position(slime), [256, 152]);

// A second tab and a reloaded one show the same; unsaved work and a changed file are warned of.
await editor.row(markup).click();
await type("enemy.speed", ".5");
await settled();
const second = await editor.openTab();
await page.bringToFront();
await page.reload();
for (const tab of [page, second]) {
  await equals("the speed", "0.5", () => tab.locator('[name="enemy.speed"]').inputValue());
  await equals("the title", "first.json • unsaved", () => tab.title());
}
await second.close();
await choose("Open", "first");
await page.getByText("Unsaved changes", { exact: true }).waitFor();
await click("Cancel");
editor.write("first.json", `// Changed elsewhere.\n${saved}`);
await page.locator("#banner", { hasText: "changed on disk" }).waitFor();
await click("Save");
await click("Overwrite it");
await equals("the title", "first.json", () => page.title());
assert.equal(
  read("first.json")
    .split("\n")
    .filter((line) => !saved.includes(line)).length,
  1,
);

// The bot takes both gems, and leaves by the door. Its recording opens on the timeline.
const flags = ["--level", join(editor.folder, "first.json"), "--record", join(editor.folder, "bot.replay")];
assert.match(
  run(process.env.ARENA, ...flags, "--bot", "--ticks", "330"),
  /in arena\/crypt.tmx, score 90071992547410/,
);
await choose("Open", "bot.replay");
await editor.seek(20);
await page.locator("#tick", { hasText: "tick 20 of 330" }).waitFor();
await shot("editor-recording");
await editor.restart("--replay", join(editor.folder, "bot.replay"));
await page.locator("#tick", { hasText: "tick 0 of 330" }).waitFor();
await click("Stop");
await choose("Open", "first");

// A copy is pasted into another level.
await editor.row(markup).click();
await press("Control+c");
await choose("New", "garden");
await point(120, 120);
await press("Control+v");
await editor.toast("A reference is now broken in 2d:body");
await page.locator("#toast").evaluate((toast) => (toast.hidden = true));
assert.deepEqual(await position((await ids("onerror"))[0]), [120, 120]);
await press("Control+z");
await click("Prefabs");
await page.locator("#search").fill("slime");
await hasCount(4);
await page.locator(".row").first().click();
await page.locator("#search").fill("");
await type("enemy.speed", "52");
await click("Name layer 0");
await page.keyboard.type("garden\n");
await click("Lock the map ground");
await click("Tiles");
await page.getByLabel("Tile map", { exact: true }).selectOption({ label: "treetops" });
await editor.button("Tile 25").dragTo(editor.button("Tile 43"));
await press("v");
await shot("editor");

// 100,000 entities: only the rows in sight exist.
const crowd = Array.from({ length: 100_000 }, (_, number) => ({
  name: `thing ${number}`,
  components: { "2d:transform": { position: [(number % 400) * 20, Math.floor(number / 400) * 20] } },
}));
editor.write("crowd.json", JSON.stringify({ entities: crowd }));
await choose("Open", "crowd");
await click("Discard them");
await hasCount(100_000);
await page.locator("#list").evaluate((list) => (list.scrollTop = list.scrollHeight));
await page.getByText("thing 99999", { exact: true }).waitFor();
assert.ok((await page.locator(".row").count()) < 200);
await page.locator("#search").fill("thing 5432");
await hasCount(11);

await editor.close("the editor made a level, and the game played it");
