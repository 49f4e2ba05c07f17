// Holds the rigid body example's checksums in Chromium against the desktop's. Run by play.sh.
import assert from "node:assert/strict";
import { join } from "node:path";
import { openSite } from "./browser.js";
import { assertNotBlank, run } from "./common.js";

const { BUILT, SHOTS } = process.env;
const site = await openSite("rigid_bodies", { viewport: { width: 1280, height: 720 } });

// The car is on the bridge, then the tower is falling, and then its pieces sleep.
for (const ticks of ["180", "330", "900"]) {
  await site.go(`?ticks=${ticks}`);
  const native = run(join(BUILT, "examples/rigid_bodies"), "--ticks", ticks).trim().split("\n").at(-1);
  assert.equal(await site.says("checksum"), native);
  console.log(`both: ${native}`);
}

await site.go();
await site.page.waitForFunction(() => document.activeElement.tagName === "CANVAS");
await site.page.waitForTimeout(3000);
assertNotBlank(await site.page.screenshot({ path: join(SHOTS, "rigid-bodies-browser.png") }));
await site.close();
