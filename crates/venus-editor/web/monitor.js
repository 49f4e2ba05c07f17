// The Events and Timing tabs.
import { get } from "./api.js";
import { byId, clipped, h, note, render } from "./dom.js";
import { on, view } from "./store.js";

/** @param {Monitor} monitor */
function events({ counts, events }) {
  const figures = counts.map(([name, count]) => [clipped(name), h("span", {}, count.toLocaleString("en"))]);
  const lines = events
    .toReversed()
    .map(([tick, text]) =>
      h(
        "div",
        { className: "clip", title: text },
        h("code", { className: "faint" }, `${tick}  `),
        h("code", {}, text),
      ),
    );
  return counts.length
    ? h("div", { className: "split" }, h("div", { className: "figures" }, figures), h("div", {}, lines))
    : null;
}

/** @param {Monitor} monitor */
function timing({ timings }) {
  const means = timings
    .filter(({ runs }) => runs)
    .map(({ name, runs, seconds }) => ({ name, value: (seconds / runs) * 1000 }));
  const max = Math.max(...means.map(({ value }) => value));
  const rows = means.map(({ name, value }) =>
    h(
      "div",
      { title: "The mean for one tick" },
      clipped(name),
      h("meter", { max: max || 1, value }),
      h("span", {}, `${value.toFixed(3)} ms`),
    ),
  );
  return rows.length ? h("div", { className: "timings" }, rows) : null;
}

on(["world", "shelf"], async () => {
  const shelf = view.shelf;
  if (shelf !== "events" && shelf !== "timing") return;
  render(
    byId(`shelf-${shelf}`),
    { events, timing }[shelf](await get("monitor")) ?? note("Nothing yet: press Play or Step."),
  );
});
