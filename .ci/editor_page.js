// Starts a game's editor on a copy of its assets, and drives its page. What the editor's checks share.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assertNotBlank, openBrowser, scratch, start, until } from "./common.js";

const { BUILT, SHOTS, DELAY = "0" } = process.env;

/** Holds each request and each answer up for a seeded time, so that answers also overtake each other. */
function delayRequests(milliseconds) {
  const send = fetch;
  let seed = 22;
  const wait = () =>
    new Promise((resolve) =>
      setTimeout(resolve, milliseconds * ((seed = (seed * 48271) % 2147483647) / 2147483647)),
    );
  window.fetch = async (...request) => {
    await wait();
    return send(...request).finally(wait);
  };
}

export async function openEditor(game, flags = ["--edit"]) {
  const root = scratch();
  const folder = join(root, "assets/levels");
  cpSync(`crates/${game}/assets`, join(root, "assets"), { recursive: true });
  const browser = await openBrowser(["--disable-gpu"]);
  const context = await browser.newContext({ viewport: { width: 1440, height: 860 } });
  if (Number(DELAY)) await context.addInitScript(delayRequests, Number(DELAY));
  const errors = [];
  let server, url;

  async function startServer(...more) {
    // With these, the game reads its assets from the copy, as it does under `cargo run`.
    const env = { ...process.env, CARGO_PKG_NAME: game, CARGO_MANIFEST_DIR: root };
    server = start(join(BUILT, game), [...flags, folder, ...more], { env });
    url = new URL(await until("it prints its URL", () => server.said.match(/http\S+(?=\n)/)?.[0]));
  }
  async function api(path, body) {
    const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
    return (
      await fetch(`${url.origin}/api/${path}`, {
        headers,
        ...(body && { method: "POST", body: JSON.stringify(body) }),
      })
    ).json();
  }
  const idle = (tab) => tab.locator('body[aria-busy="false"]').waitFor();
  async function openTab() {
    const tab = await context.newPage();
    tab.on("pageerror", (error) => errors.push(error));
    tab.on("dialog", (dialog) =>
      dialog.type() === "beforeunload" ? dialog.accept() : errors.push(dialog.message()),
    );
    await tab.goto(url.href);
    await idle(tab);
    return tab;
  }
  await startServer();
  const page = await openTab();
  page.setDefaultTimeout(Number(process.env.PATIENCE ?? 60_000));
  const button = (name) => page.getByRole("button", { name, exact: true }).last();
  const field = (name) => page.locator(`[name="${name}"]`);
  const view = () => page.evaluate(async () => (await import("./store.js")).view);

  /** Moves the mouse to a point of the world. */
  async function point(x, y) {
    const { center, zoom } = await page.evaluate(async () => ({
      center: (await import("./camera.js")).center(),
      zoom: (await import("./store.js")).view.zoom,
    }));
    const box = await page.locator("#stage").boundingBox();
    await page.mouse.move(
      box.x + box.width / 2 + (x - center[0]) * zoom,
      box.y + box.height / 2 + (y - center[1]) * zoom,
      { steps: 2 },
    );
  }
  /** Like all input here, it doesn't wait for the answer. */
  async function drag(from, to = from, key) {
    await point(...from);
    if (key) await page.keyboard.down(key);
    await page.mouse.down();
    await point(...to);
    await page.mouse.up();
    if (key) await page.keyboard.up(key);
  }
  /** Waits until all that was done has been carried out. */
  const settled = () => idle(page);
  const entity = (id) => settled().then(() => api(`entity?id=${id}`));

  return {
    page,
    folder,
    root,
    api,
    openTab,
    button,
    field,
    view,
    point,
    drag,
    settled,
    entity,
    click: (name) => button(name).click(),
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    /** Moves the timeline's slider. Its end comes with a request of its own, and would clamp the tick. */
    async seek(tick) {
      const slider = page.getByLabel("Tick", { exact: true });
      await until(`the timeline reaches ${tick}`, async () => (await slider.getAttribute("max")) >= tick);
      await slider.fill(String(tick));
    },
    async type(name, text) {
      await field(name).fill(text);
      await field(name).press("Enter");
    },
    /** Picks the best match in a dialog with a search. */
    async choose(opener, text) {
      await button(opener).click();
      await page.keyboard.type(text);
      await page.keyboard.press("Enter");
      await page.getByLabel("Search", { exact: true }).waitFor({ state: "detached" });
      if (!(await page.locator("dialog").count()))
        await Promise.race([
          settled(),
          page
            .locator("dialog")
            .waitFor()
            .catch(() => {}),
        ]);
    },
    row: (text) => page.locator(".row", { has: page.getByText(text, { exact: true }) }).first(),
    lookAt: (center, zoom) =>
      settled().then(() =>
        page.evaluate(async (view) => void (await (await import("./store.js")).setView(view)), {
          center,
          zoom,
        }),
      ),
    ids: async (search) =>
      (await settled().then(() => api(`entities?search=${search}`))).rows.map((row) => row.id),
    position: async (id) => (await entity(id)).position,
    value: async (id, name) =>
      JSON.parse((await entity(id)).components.find((value) => value.name === name)?.json ?? "null"),
    state: () => settled().then(() => api("state")),
    async cells(id, [left, top], [right, bottom]) {
      await settled();
      return (await api(`cells?${new URLSearchParams({ id, left, top, right, bottom })}`)).map((row) =>
        row.join(" "),
      );
    },
    toast: (text) => page.locator("#toast", { hasText: text }).waitFor(),
    equals: (what, wanted, probe) =>
      until(`${what} is ${wanted}`, async () => String(await probe()) === String(wanted)),
    read: (name) => readFileSync(join(folder, name), "utf8"),
    write: (name, text) => writeFileSync(join(folder, name), text),
    async shot(name) {
      await settled();
      await page.evaluate(async () => void (await (await import("./stage.js")).caughtUp()));
      assertNotBlank(await page.screenshot({ path: join(SHOTS, `${name}.png`) }));
    },
    /** Ends the editor as Ctrl+C does, and starts it again. */
    async restart(...more) {
      await new Promise((resolve) => server.once("exit", resolve).kill("SIGINT"));
      await startServer(...more);
      await page.goto(url.href);
      await settled();
    },
    async close(message) {
      assert.deepEqual(errors, []);
      assert.equal(await page.locator("img").count(), 0);
      await browser.close();
      server.kill();
      console.log(Number(DELAY) ? `${message}, with delayed answers` : message);
    },
  };
}
