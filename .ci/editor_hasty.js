// A hasty designer in arena's garden, who never waits for an answer. No edit may be lost or misplaced. Run by play.sh.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { until } from "./common.js";
import { openEditor } from "./editor_page.js";

const editor = await openEditor("arena");
const { page, api, click, press, type, choose, field, drag, point, row, toast, equals } = editor;
const { ids, position, value, entity, cells, settled, state, read } = editor;
const { keyboard, mouse } = page;
const selection = () => settled().then(async () => (await editor.view()).selection);
const names = async (id) => (await entity(id)).components.map(({ name }) => name).sort();
const visit = async (at) => drag(at).then(settled);

await choose("New", "garden");
await press("Control+s");
await keyboard.type("garden\n");
await equals("the title", "garden.json", () => page.title());
await editor.lookAt([240, 144], 1.5);
const [[slime], [gem, otherGem], [ground]] = [await ids("slime"), await ids("gem"), await ids("ground")];
const walls = (await api("maps")).find(({ label }) => label === "walls").id;
const [atSlime, atGem, atOtherGem] = [await position(slime), await position(gem), await position(otherGem)];
const by = ([x, y], right, down) => [x + right, y + down];

async function pan(from) {
  await point(...from);
  await keyboard.down(" ");
  await mouse.down();
  await mouse.move(700, 400, { steps: 3 });
  await mouse.up();
  await keyboard.up(" ");
  assert.notDeepEqual((await editor.view()).center, [240, 144]);
  await editor.lookAt([240, 144], 1.5);
}

// Two fields in a row, and a save.
await visit(atSlime);
await field("enemy.hearts").click();
await press("5", "Tab", "7");
await page.waitForTimeout(500);
await keyboard.type("7");
await press("Control+s");
await settled();
assert.match(read("garden.json"), /"hearts": 5, "speed": 77/);

// A refusal stays through other edits, until Esc.
await type("enemy.hearts", "300");
await type("enemy.speed", "40");
await settled();
assert.equal(await field("enemy.hearts").inputValue(), "300");
await page
  .locator(".field", { has: field("enemy.hearts") })
  .locator(".error", { hasText: "300" })
  .waitFor();
await editor.shot("editor-refusal");
await field("enemy.hearts").press("Escape");
assert.deepEqual([await field("enemy.hearts").inputValue(), await page.locator(".error").count()], ["5", 0]);

// One that is left for another entity is reported. After Enter, Space over the canvas pans.
await field("enemy.speed").fill("1,5");
await drag(atGem);
await toast('"1,5" wasn\'t applied');
await visit(atSlime);
await type("name", "blob");
await pan(atGem);
assert.deepEqual([(await entity(slime)).name, await position(gem)], ["blob", atGem]);
await type("name", "");

// A field that goes away while it is typed in is reported, and doesn't hold the inspector up.
await settled();
await field("enemy.sight").fill("9");
await api("edit", { commands: [{ op: "remove", id: slime, component: "enemy" }] });
await toast("enemy isn't there now");
await click("Undo");

// No key that is meant for a panel reaches the level.
await field("enemy.stunned").click();
await press("Tab", "Backspace", "Delete", "e");
await choose("Add a component", "parallax");
assert.ok((await names(slime)).includes("2d:parallax"));
assert.equal((await editor.view()).tool, "select");
const before = await names(slime);
await editor.button("Remove 2d:body").dblclick();
await editor.button("Remove enemy").dblclick({ delay: 120 });
assert.deepEqual(
  await names(slime),
  before.filter((name) => name !== "2d:body" && name !== "enemy"),
);
await click("Bring back enemy");
await click("Bring back 2d:body");

// A reference is cleared, and marked when it breaks.
await choose("Pick an entity for 2d:body.ground", gem);
await click("Clear 2d:body.ground");
assert.equal((await value(slime, "2d:body")).ground, null);
await choose("Pick an entity for 2d:body.ground", gem);
await drag(atGem);
await press("Delete");
await drag(atSlime);
await page.locator("#inspector .broken", { hasText: "missing" }).waitFor();
await press("Control+z");

// A drag and then a click; a duplicate and then a nudge.
await drag(atGem, by(atGem, 16, 0));
await drag(atOtherGem);
await press("Control+d", "ArrowLeft");
const [copy] = await selection();
assert.deepEqual(
  [await position(gem), await position(otherGem), await position(copy)],
  [by(atGem, 16, 0), atOtherGem, by(atOtherGem, 7, 8)],
);

// What is typed right after a duplicate goes to the copy too.
await press("Control+d");
await field("name").click();
await keyboard.type("twin\n");
assert.deepEqual([(await entity(copy)).name, (await entity((await selection())[0])).name], [null, "twin"]);
await press("Control+z", "Control+z");
await page.locator(".row", { hasText: copy }).click();

// A held key is one step, and an edit that changes nothing leaves redo alone.
for (let repeat = 0; repeat < 12; repeat++) await keyboard.down("ArrowDown");
await keyboard.up("ArrowDown");
assert.deepEqual(await position(copy), by(atOtherGem, 7, 20));
await press("Control+z");
await type("2d:transform.scale", "1");
assert.deepEqual([await position(copy), (await state()).redo], [by(atOtherGem, 7, 8), "move"]);

// A Shift-click that misses adds nothing. After a click on a button, Space still pans.
await drag([200, 60], [200, 60], "Shift");
assert.deepEqual(await selection(), [copy]);
await click("Erase");
const { revision } = await state();
await pan([200, 60]);
assert.equal((await state()).revision, revision);

// The selected map is the one that is painted, whichever tab shows, unless it is locked. A fill has no hidden limit.
await click("Prefabs");
await row("walls").click();
const [oldGround, oldWall] = [await cells(ground, [0, 5], [0, 5]), await cells(walls, [0, 5], [0, 5])];
await press("e");
await drag([8, 88]);
assert.notDeepEqual(oldWall, ["0"]);
assert.deepEqual(
  [await cells(ground, [0, 5], [0, 5]), await cells(walls, [0, 5], [0, 5])],
  [oldGround, ["0"]],
);
await click("Lock the map walls");
await drag([8, 104]);
await toast("locked or hidden");
await click("Lock the map walls");
await editor.lookAt([2400, 400], 0.15);
await press("b");
await drag([8, 408], [4792, 408], "Shift");
assert.deepEqual(await cells(walls, [299, 25], [300, 25]), ["1 0"]);
await row("walls").click();
await press("Control+z", "Delete", "e");
await editor.lookAt([240, 144], 1.5);
await drag([8, 88]);
await toast("Select the tile map");
assert.deepEqual(await cells(ground, [0, 5], [0, 5]), oldGround);
await press("Control+z", "v");

// The tree makes a child, and follows the selection. A child on a hidden layer holds its parent.
// The undo moves the rows, so the mouse must wait for it.
await settled();
await page
  .locator(".row", { hasText: "bat" })
  .first()
  .dragTo(page.locator(".row", { hasText: slime }).first());
const bat = (await Promise.all((await ids("bat")).map(entity))).find(({ parent }) => parent === slime);
await click("Fold slime");
await page.locator(".row", { hasText: bat.id }).waitFor({ state: "detached" });
await drag(bat.position);
await page.locator(".row.on", { hasText: bat.id }).waitFor();
await click("Hide layer 1");
await drag(atSlime);
await press("Delete");
await toast("goes with");
await press("l", "1", "Enter");
await toast("layer 1 is locked or hidden");
assert.equal((await entity(slime)).layer, 0);

// While playing, the inspector goes on after an edit and shows refusals, and a tab leaves the keys to the game.
await click("Play");
const [hero] = await until("a hero arrives", async () => (await ids("hero")).length && ids("hero"));
await row("hero").click();
await type("hero.hearts", "4");
const height = page.locator('[name="2d:transform.position.1"]');
await settled();
await api("edit", { commands: [{ op: "set", id: hero, path: "2d:transform.position.y", json: "150" }] });
await equals("the position", "150.0", () => height.inputValue());
await type("hero.hearts", "lots");
await page.locator(".error", { hasText: "not a number" }).waitFor();
await click("Events");
await keyboard.down("w");
await click("Timing");
await until("the hero walks", async () => (await position(hero))[1] < 135);
await keyboard.up("w");
await click("Stop");

// An answer to a question can't reach a level that another tab has opened since.
editor.write("other.json", '{"entities": []}');
editor.write("garden.json", `// Mine.\n${read("garden.json")}`);
await click("Save");
await editor.button("Overwrite it").waitFor();
await api("open", { name: "other.json", force: ["unsaved"] });
editor.write("other.json", '{"entities": [{}]}');
await click("Overwrite it");
await toast("another level has been opened");
assert.deepEqual([read("other.json"), read("garden.json").slice(0, 8)], ['{"entities": [{}]}', "// Mine."]);

// What was hidden stays so, and unsaved work outlasts Ctrl+C.
await choose("Open", "garden");
await editor.lookAt([240, 144], 1.5);
await visit(atSlime);
await type("enemy.speed", "123");
const recovery = () => readdirSync(editor.folder).filter((name) => name.startsWith(".recovery"));
await until("it is kept", () => recovery().some((name) => read(name).includes('"speed": 123')));
await editor.restart();
await editor.button("Recover them").waitFor();
await editor.shot("editor-recovery");
await click("Recover them");
await equals("the title", "garden.json • unsaved", () => page.title());
assert.equal(await editor.button("Hide layer 1").getAttribute("aria-pressed"), "true");
await press("Control+s");
await settled();
assert.match(read("garden.json"), /^\/\/ Mine[^]*"speed": 123/);
assert.deepEqual(recovery(), []);

const typed = "../shared/faults/typed-level.json";
if (existsSync(typed)) {
  editor.write("typed.json", readFileSync(typed));
  await choose("Open", "typed");
  await row("boss").click();
  await type("enemy.speed", "31");
  await press("Control+s");
  await settled();
  assert.equal(read("typed.json"), readFileSync(typed, "utf8").replace('"speed": 30', '"speed": 31'));
}

await editor.close("the editor lost and misplaced nothing");
