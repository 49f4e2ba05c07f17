// The Events and Timing tabs.
import { get } from "./api.js";
import { byId, clipped, make, oneAtATime } from "./dom.js";
import { on, view } from "./store.js";

/** @param {Monitor} monitor */
function events({ counts, events }) {
  const figures = counts.flatMap(([name, count]) => [
    clipped(name),
    make("span", {}, count.toLocaleString("en")),
  ]);
  const lines = events
    .toReversed()
    .map(([tick, text]) =>
      make(
        "div",
        { className: "clip", title: text },
        make("code", { className: "faint" }, `${tick}  `),
        make("code", {}, text),
      ),
    );
  return counts.length
    ? make(
        "div",
        { className: "split" },
        make("div", { className: "figures" }, ...figures),
        make("div", {}, ...lines),
      )
    : null;
}

/** @param {Monitor} monitor */
function timing({ timings }) {
  const means = timings
    .filter(({ runs }) => runs)
    .map(({ name, runs, seconds }) => ({ name, value: (seconds / runs) * 1000 }));
  const max = Math.max(...means.map(({ value }) => value));
  const rows = means.map(({ name, value }) =>
    make(
      "div",
      { title: "The mean for one tick" },
      clipped(name),
      make("meter", { max: max || 1, value }),
      make("span", {}, `${value.toFixed(3)} ms`),
    ),
  );
  return rows.length ? make("div", { className: "timings" }, ...rows) : null;
}

on(
  ["world", "shelf"],
  oneAtATime(async () => {
    const shelf = view.shelf;
    if (shelf !== "events" && shelf !== "timing") return;
    const shown = { events, timing }[shelf](await get("monitor"));
    if (view.shelf === shelf)
      byId("shelf").replaceChildren(
        shown ?? make("p", { className: "faint" }, "Nothing yet: press Play or Step."),
      );
  }),
);
