// Attaches the editor to arena in its window. Run by play.sh, under Xvfb.
import assert from "node:assert/strict";
import { until } from "./common.js";
import { openEditor } from "./editor_page.js";

const editor = await openEditor("arena", ["--attach"]);
const { page, api, click, press, choose, ids, position, state, read } = editor;
const level =
  '{"entities": [{"prefab": "start", "components": {"2d:transform": {"position": [40, 40]}}}, {"prefab": "slime"}]}';
editor.write("room.json", level);

await choose("New", "empty");
await page.getByText("Leave the running game?").waitFor();
await click("Cancel");
assert.ok((await state()).entities > 20);

await choose("Open", "room");
await click("Replace it");
await until("the level has a hero", async () => (await state()).entities === 3 && (await ids("hero")).length);
await until("it has run", async () => (await state()).tick > 30);
await press("Control+s");
await page.getByText("This is the played world").waitFor();
await click("Cancel");
assert.equal(read("room.json"), level);

// A tick that fails is shown, and the timeline goes back to before the edit that broke it.
const [[slime], { tick }] = [await ids("slime"), await state()];
await until("it has run on", async () => (await state()).tick > tick + 3);
await api("edit", { commands: [{ op: "set", id: slime, path: "2d:body.mass", json: "0" }] });
await page.locator("#banner", { hasText: "mass" }).waitFor();
await editor.seek(tick);
const past = await position(slime);
await press(",", ",");
assert.equal((await state()).tick, tick - 2);
await press(".", ".");
assert.deepEqual([await position(slime), (await state()).tick], [past, tick]);
await click("Play on from here");
await until("it plays on", async () => (await state()).tick > tick + 60);
assert.deepEqual([(await state()).failure, await editor.button("Redo").isDisabled()], [null, true]);

await editor.close("an attached editor asked before it lost anything, and rewound a failure");
