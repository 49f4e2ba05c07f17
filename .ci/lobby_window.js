// Meets in the lobby of venus-kit's online example, in two windows, with real keys. Run by play.sh.
import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { scratch, startRelay, until } from "./common.js";
import { count, openWindow, xdotool } from "./desktop.js";

const [BLUE, PINK] = [0x5096ff, 0xf06ec8];
const relay = await startRelay();

async function open() {
  const flags = ["--relay", relay, "--data", scratch()];
  const game = await openWindow("coin-race", join(process.env.BUILT, "examples/online"), flags);
  // The next window has the same title.
  xdotool("set_window", "--name", "opened", game.id);
  await until("the title shows", () => new Set(game.picture().pixels).size > 2);
  return game;
}
async function press(game, ...keys) {
  xdotool("windowactivate", "--sync", game.id);
  for (const key of keys) {
    xdotool("key", key);
    await sleep(400);
  }
}
const says = (game, pattern) => until(`the game says ${pattern}`, () => game.said.match(pattern));
const runners = (game) => [BLUE, PINK].map((color) => count(game.picture(), color) > 0).join();

const host = await open();
await press(host, "Down", "Return", "Return", ..."Ann", "Return");
host.picture("online");
await press(host, "Down", "Down", "Return");
const [, code] = await says(host, /in the room (\w+)/);

const guest = await open();
await press(guest, "Down", "Return", "Down", "Down", "Down", "Return", "x", "Return");
guest.picture("no-such-room");
await press(guest, "Escape", "Return", "BackSpace", ...code.toLowerCase(), "Return");
await says(guest, /in the room/);
await press(guest, "Return");
await press(host, "Return");
await press(guest, "Return");
await press(host, "Down");
host.picture("lobby");

// The host starts alone, and the guest, who is no longer ready, comes in late.
await press(host, "Return");
await says(host, /has started/);
await until("the host plays alone", () => runners(host) === "true,false");
await press(guest, "Return");
await says(guest, /player 1 has joined/);
await until("the guest sees both", () => runners(guest) === "true,true");
guest.picture("online-game");

await press(guest, "Escape", "Up", "Return");
await says(host, /player 1 has left/);
xdotool("windowactivate", "--sync", host.id);
await until("the guest's runner is gone", () => runners(host) === "true,false");
assert.doesNotMatch(host.said + guest.said, /differs/);
for (const game of [host, guest]) {
  xdotool("windowactivate", "--sync", game.id);
  assert.equal(await game.end(), 0);
}
console.log("two windows met in the lobby, and one joined late and left");
