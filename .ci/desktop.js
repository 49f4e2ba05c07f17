// Opens games in windows, under a window manager, and works them through xdotool.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { run, start, until } from "./common.js";

const manager = spawn("openbox", { stdio: "ignore" });
manager.unref();
process.on("exit", () => manager.kill());
await until("the window manager runs", () => spawnSync("xdotool", ["get_desktop"]).status === 0);

export const xdotool = (...words) => run("xdotool", ...words.map(String));

async function focus(title) {
  const search = ["search", "--onlyvisible", "--name", `^${title}$`];
  const find = () => spawnSync("xdotool", search, { encoding: "utf8" }).stdout.trim();
  const id = await until(`the window ${title} opens`, find);
  xdotool("windowactivate", "--sync", id);
  return id;
}

export async function openWindow(title, program, flags, options) {
  const game = start(program, flags, options);
  const id = await focus(title);
  return Object.assign(game, {
    id,
    /** Returns the window's size, and its pixels as 0xRRGGBB. With a name, it also keeps them. */
    picture(name) {
      const dump = execFileSync("xwd", ["-silent", "-nobdrs", "-id", id], { maxBuffer: 1 << 26 });
      if (name) writeFileSync(join(process.env.SHOTS, `${name}.xwd`), dump);
      const [width, height] = [dump.readUInt32BE(16), dump.readUInt32BE(20)];
      const words = new Uint32Array(Uint8Array.from(dump.subarray(-width * height * 4)).buffer);
      return { width, height, pixels: words.map((pixel) => pixel & 0xffffff) };
    },
    /** Calls `meanwhile` while another window has the keyboard. */
    async loseFocus(meanwhile) {
      const other = spawn("xev", ["-geometry", "50x50+1200+650", "-name", "other"], { stdio: "ignore" });
      await focus("other");
      await meanwhile();
      xdotool("windowactivate", "--sync", id);
      other.kill();
    },
    /** Presses keys that end the game, and returns its exit code. */
    async end(keys = "alt+F4") {
      const ended = once(game, "close");
      xdotool("key", keys);
      return (await ended)[0];
    },
  });
}

export const count = ({ pixels }, color) => pixels.filter((pixel) => pixel === color).length;
