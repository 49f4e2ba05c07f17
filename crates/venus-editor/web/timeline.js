// The timeline: a slider over the ticks, and what happened in the current one.
import { jumpTo } from "./actions.js";
import { get } from "./api.js";
import { canvas } from "./camera.js";
import { byId, h, inputById, note, render } from "./dom.js";
import { differences, parse } from "./json.js";
import { act, command, isWaiting } from "./queue.js";
import { isRunning, on, setView, state, view } from "./store.js";

const slider = inputById("ticks");
/** @type {Timeline} */
let timeline = { first: 0, tick: 0, last: 0, events: [], event_count: 0 };
/** The tick that the slider has been dragged to, until the world is there. @type {number | null} */
let wanted = null;
let isHeld = false;

export async function play() {
  canvas.focus();
  await command("play");
}

/** Queues a step. Beyond the last tick, the game runs a new one. @param {1 | -1} direction */
export const stepBy = (direction) =>
  act(async () => {
    if (isRunning()) await command("pause");
    const { tick, last } = timeline;
    if (direction > 0 && (tick === last || state.mode === "editing")) await command("step");
    else if (state.mode !== "editing") await command("seek", { tick: Math.max(0, tick + direction) });
  });

async function seek() {
  const tick = wanted;
  if (tick === null) return;
  try {
    await Promise.all([command("seek", { tick }), setView({ shelf: "timeline" })]);
  } finally {
    if (wanted === tick) wanted = null;
  }
}

/** @param {Timeline} timeline */
function events({ events, event_count }) {
  if (event_count === null) return note("This tick's events are no longer kept.");
  const rows = events.map(({ name, contents, sender, target, handlers }) =>
    h(
      "tr",
      {},
      h(
        "td",
        { title: contents ?? name },
        target && h("button", { className: "link", onclick: () => jumpTo(target[0]) }, `to ${target[1]}:`),
        h("code", {}, contents ?? name),
      ),
      h("td", { title: sender }, sender),
      h(
        "td",
        { className: handlers.length ? "" : "faint", title: handlers.join(", ") },
        handlers.join(", ") || "no subsystem",
      ),
    ),
  );
  if (!rows.length) return note("There were no events.");
  const head = h(
    "tr",
    {},
    ["event", "sent by", "handled by"].map((text) => h("th", {}, text)),
  );
  return [
    h("table", { id: "tick-events" }, head, rows),
    event_count > events.length && note(`${event_count - events.length} more aren't kept.`),
  ];
}

/** @param {Entity} entity @returns {Json} */
const valuesOf = ({ name, layer, parent, components }) =>
  new Map([
    ...Object.entries({ name, layer, parent }).map(
      ([key, value]) => /** @type {[string, Json]} */ ([`(${key})`, JSON.stringify(value)]),
    ),
    // The game's own components come first. Those of plugins have a prefix.
    ...components
      .toSorted((a, b) => Number(a.name.includes(":")) - Number(b.name.includes(":")))
      .flatMap(({ name, json }) =>
        json === undefined ? [] : [/** @type {[string, Json]} */ ([name, parse(json)])],
      ),
  ]);

/** @param {Timeline} timeline */
function changes({ change, first, tick }) {
  if (!view.selection.length) return note("Select an entity to see what this tick changed in it.");
  if (!change)
    return note(
      isRunning()
        ? "Pause to see what a tick changed."
        : tick === first
          ? "This is the first tick that is kept."
          : "The tick didn't finish: step back.",
    );
  const { before, after } = change;
  if (!before || !after)
    return note(
      after
        ? `${after.label} was spawned.`
        : before
          ? `${before.label} was despawned.`
          : "The entity doesn't exist at this tick.",
    );
  const rows = differences(valuesOf(before), valuesOf(after), "").map(([path, old, now]) =>
    h(
      "tr",
      {},
      [path.slice(1), old || "(none)", now || "(none)"].map((text) =>
        h("td", { title: text.slice(0, 500) }, h("code", {}, text.slice(0, 200))),
      ),
    ),
  );
  const head = h(
    "tr",
    {},
    [`changed in ${after.label}`, "before", "after"].map((text) => h("th", {}, text)),
  );
  return rows.length
    ? h("table", { id: "tick-changes" }, head, rows.slice(0, 200))
    : note(`Nothing changed in ${after.label}.`);
}

function show() {
  const { first, tick, last } = timeline;
  byId("timeline").hidden = state.mode === "editing";
  // The ends stay while the slider is held, so that it doesn't move under the mouse.
  if (!isHeld) [slider.min, slider.max] = [String(first), String(last)];
  if (!isHeld || wanted !== null) slider.value = String(wanted ?? tick);
  byId("tick").textContent = `tick ${tick}${tick < last ? ` of ${last}` : ""}`;
  inputById("back").disabled = tick === first;
  inputById("play-on").disabled = !state.recording && tick === last;
  const columns = h(
    "div",
    { className: "halves" },
    h("div", {}, events(timeline)),
    h("div", {}, changes(timeline)),
  );
  render(
    byId("shelf-timeline"),
    state.mode === "editing"
      ? note("Press Play, or open a recording. Then drag the slider back to any tick.")
      : columns,
  );
}

on(["world", "running", "selection", "shelf"], async () => {
  const id = view.shelf === "timeline" ? view.selection[0] : undefined;
  if (state.mode !== "editing") timeline = await get("timeline", id ? { id } : {});
  show();
});

slider.oninput = () => {
  wanted = slider.valueAsNumber;
  return isWaiting(seek) || act(seek);
};
slider.onpointerdown = () => (isHeld = true);
addEventListener("pointerup", () => (isHeld = false));
byId("back").onclick = () => stepBy(-1);
byId("forward").onclick = byId("step").onclick = () => stepBy(1);
byId("play-on").onclick = () => act(() => command("take_over"));
