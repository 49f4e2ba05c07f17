// The controls for single values: numbers, masks, check boxes, text, colours and references.
import { jumpTo } from "./actions.js";
import { get } from "./api.js";
import * as dialogs from "./dialogs.js";
import { h, inputOf, smallButton } from "./dom.js";
import { choose, entry, shown } from "./drafts.js";
import { Drag } from "./drag.js";
import { child, stringify, valueAt } from "./json.js";
import { act, newMerge } from "./queue.js";
import { state } from "./store.js";

/** @typedef {import("./slot.js").Slot} Slot */

const NOT_FINITE = /^"?(NaN|-?Infinity)"?$/;
/** @param {Schema} schema */
export const isNumber = ({ type }) => /^[iuf]\d+$/.test(type);
/** @param {Schema} schema */
const isWhole = ({ type }) => type[0] !== "f";

/** @param {Slot} slot @param {(json: string) => string} toText @param {(text: string) => Json} toJson @param {"input" | "textarea"} [tag] */
function textControl(slot, toText, toJson, tag) {
  const json = slot.common();
  const placeholder = json === null ? "mixed" : json === "" ? "default" : "";
  return entry(
    slot.key,
    json ? toText(json) : "",
    (text) => slot.update(() => toJson(text)),
    { name: slot.name, placeholder },
    tag,
  );
}

/** @param {Slot} slot @param {"input" | "textarea"} [tag] */
export const jsonControl = (slot, tag) =>
  textControl(
    slot,
    (json) => json,
    (text) => text,
    tag,
  );

/** Converts a typed number to JSON, which allows no leading "+", no extra zeros and no bare ".". @param {string} typed @param {Schema} schema */
function toNumber(typed, schema) {
  const { hints } = schema;
  const text = typed.trim();
  const number = text
    .replace(/^\+/, "")
    .replace(/^(-?)\./, (_, sign) => `${sign}0.`)
    .replace(/\.$/, "")
    .replace(/^(-?)0+(?=\d)/, "$1");
  if (!NOT_FINITE.test(text) && !/^-?\d+(\.\d+)?([eE][-+]?\d+)?$/.test(number))
    throw new Error(`"${text}" is not a number, such as 12 or -0.5.`);
  const [{ min = -Infinity, max = Infinity, below }, value] = [
    hints?.range ?? {},
    Number(number.replaceAll('"', "")),
  ];
  if (isWhole(schema) && !/^-?\d+(\.0+)?$/.test(number)) throw new Error(`${text} is not a whole number.`);
  if (value < min)
    throw new Error(
      `${text} is too small: it must be ${min > 0 && min < 1e-30 ? "more than 0" : `at least ${min}`}.`,
    );
  if (value > max || (below !== undefined && value >= below))
    throw new Error(
      `${text} is too large: it must be ${below === undefined ? `at most ${max}` : `less than ${below}`}.`,
    );
  return NOT_FINITE.test(text) ? JSON.stringify(text.replaceAll('"', "")) : number;
}

/** Returns a number after its label was dragged. @param {string} start @param {number} pixels @param {Schema} schema */
function dragged(start, pixels, schema) {
  const {
    min = schema.type[0] === "u" ? 0 : -Infinity,
    below = Infinity,
    max = below - (isWhole(schema) ? 1 : 0.001),
  } = schema.hints?.range ?? {};
  if (isWhole(schema)) {
    const value = BigInt(start) + BigInt(Math.round(pixels / 6));
    return String(value < min ? Math.ceil(min) : value > max ? Math.floor(max) : value);
  }
  const value = Number(start) || 0;
  const step = Number.isFinite(max - min) ? (max - min) / 200 : Math.abs(value) < 4 ? 0.02 : 0.5;
  return String(
    Math.min(max, Math.max(min > 0 ? Math.max(min, 0.001) : min, Number((value + pixels * step).toFixed(3)))),
  );
}

/** Returns the properties of a label that changes its number when it is dragged sideways. @param {Slot} slot @returns {Props<"span">} */
export function draggable(slot) {
  /** @param {PointerEvent} event */
  function onpointerdown(event) {
    if (event.button !== 0) return;
    const [drag, merge] = [new Drag(event, (now) => [now.clientX, now.clientY]), newMerge()];
    /** @type {string[]} */
    const starts = [];
    /** @param {number} pixels */
    const set = (pixels) =>
      slot.update(
        (old, index) => {
          starts[index] ??= stringify(old) || "0";
          return pixels ? dragged(starts[index], pixels, slot.schema) : starts[index];
        },
        "drag",
        merge,
      );
    return act(async () => {
      const revision = state.revision;
      const isDone = await drag.follow(
        () => drag.hasMoved && set((drag.now.at[0] - drag.start.at[0]) * (drag.now.shift ? 0.1 : 1)),
      );
      if (!isDone && starts.length && state.revision !== revision) await set(0);
    });
  }
  return { className: "clip draggable", onpointerdown };
}

/** @param {Slot} slot */
export function numberControl(slot) {
  const { min, max, below } = slot.schema.hints?.range ?? {};
  const input = textControl(
    slot,
    (json) => json.replaceAll('"', ""),
    (text) => toNumber(text, slot.schema),
  );
  if (min === undefined || max === undefined || below !== undefined) return [input];
  const [key, step] = [`${slot.key} slider`, isWhole(slot.schema) ? 1 : (max - min) / 100];
  /** @param {Event} event */
  const onchange = (event) => {
    const { value } = inputOf(event);
    return choose(key, value, () => slot.update(() => value));
  };
  const value = shown(key, slot.common() || String(min));
  return [
    h("input", {
      key,
      type: "range",
      ariaLabel: `${slot.name} slider`,
      min: String(min),
      max: String(max),
      step: String(step),
      value,
      onchange,
    }),
    input,
  ];
}

/** @param {string} key @param {string} label @param {string | null} value "true", "false", or null if mixed. @param {(isOn: boolean) => unknown} commit */
export function checkBox(key, label, value, commit) {
  const text = shown(key, value ?? "mixed");
  /** @param {Event} event */
  const onchange = (event) => {
    const { checked } = inputOf(event);
    return choose(key, String(checked), () => commit(checked));
  };
  return h("input", {
    key,
    type: "checkbox",
    name: label,
    ariaLabel: label,
    title: label,
    checked: text === "true",
    indeterminate: text === "mixed",
    onchange,
  });
}

/** @param {Slot} slot */
export const boolControl = (slot) =>
  checkBox(
    slot.key,
    slot.name,
    slot.common((value) => String(value === "true")),
    async (isOn) => {
      await slot.update(() => String(isOn));
      // A field that is still left out was true by default, so the click was meant to change that.
      const now = slot.common() === "" ? (await slot.target.current()).values : [];
      if (isOn && now.length && now.every((whole) => valueAt(whole, slot.path) === undefined))
        await slot.update(() => "false");
    },
  );

/** @param {Slot} slot */
export function maskControl(slot) {
  const bits = Array.from(
    { length: Math.min(32, Number(slot.schema.type.slice(1))) },
    (_, bit) => 1n << BigInt(bit),
  );
  const maskOf = (/** @type {Json | undefined} */ value) => BigInt(stringify(value) || "0");
  const boxes = bits.map((bit, index) =>
    checkBox(
      `${slot.key} ${bit}`,
      `${slot.name} bit ${index + 1} (${bit})`,
      slot.common((value) => String((maskOf(value) & bit) > 0n)),
      (isOn) => slot.update((old) => String(isOn ? maskOf(old) | bit : maskOf(old) & ~bit)),
    ),
  );
  return h("div", { className: "mask" }, h("div", {}, boxes), numberControl(slot));
}

/** Returns what a field's `picker` hint offers. @param {Slot} slot @returns {Promise<string[]>} */
async function pickerNames(slot) {
  /** @type {Choices} */
  const { clips, sounds, levels, level_files, prefabs } = await get("choices");
  const sheet = JSON.parse(slot.parent?.common((value) => stringify(child(value, "sheet"))) || "null");
  const files = level_files.filter((file) => !levels.some((level) => `${level}.json` === file));
  const all = {
    sheet: Object.keys(clips),
    clip: clips[sheet] ?? Object.values(clips).flat(),
    sound: sounds,
    level: [...levels, ...files],
    prefab: prefabs,
  };
  return [...new Set(Reflect.get(all, slot.schema.hints?.picker ?? "") ?? [])].map(String).sort();
}

/** @param {Slot} slot */
export function stringControl(slot) {
  const [json, picker] = [slot.common() ?? "", slot.schema.hints?.picker];
  const hasLines = /\\[nr]/.test(json) || slot.name === "2d:text.text";
  const input = textControl(
    slot,
    (json) => (json[0] === '"' ? JSON.parse(json) : json),
    JSON.stringify,
    hasLines ? "textarea" : "input",
  );
  /** @param {string} text */
  const set = (text) => choose(slot.key, text, () => slot.update(() => JSON.stringify(text)));
  if (slot.schema.type_name?.endsWith("::Color")) {
    const color = shown(slot.key, json.slice(1, -1)).padEnd(7, "f");
    const onchange = (/** @type {Event} */ event) => set(inputOf(event).value + color.slice(7));
    return [
      h("input", {
        type: "color",
        ariaLabel: `${slot.name} colour`,
        value: /^#[\da-f]{6}/i.test(color) ? color.slice(0, 7).toLowerCase() : "#ffffff",
        onchange,
      }),
      input,
    ];
  }
  if (!picker || !["sheet", "clip", "sound", "level", "prefab"].includes(picker)) return [input];
  async function pick() {
    const name = await dialogs.choose(
      `Pick a ${picker}`,
      pickerNames(slot).then((names) => names.map((value) => ({ text: value || "(all frames)", value }))),
    );
    if (name !== null) await set(name);
  }
  return [input, smallButton("▾", `Pick a ${picker} for ${slot.name}`, pick)];
}

/** Resolves to an entity's id, to "" for none, or to null if the user cancels. */
const pickEntity = () =>
  dialogs.search("Pick an entity", async (search) => {
    /** @type {{rows: Row[], total: number}} */
    const { rows } = await get("entities", { search, limit: 200 });
    return [
      ...(search ? [] : [{ text: "None", value: "" }]),
      ...rows.map(({ id, label }) => ({ text: label, detail: id, value: id })),
    ];
  });

/**
 * Describes a link to an entity, with buttons to pick another and to clear it.
 * @param {string} name @param {string | null} id It is "" for none, and null if mixed. @param {string | undefined} label Without it, the entity is gone.
 * @param {(id: Id) => unknown} set A job.
 */
export function link(name, id, label, set) {
  async function pick() {
    const picked = await pickEntity();
    if (picked !== null) await act(() => set(picked));
  }
  const target =
    id && label
      ? h(
          "button",
          { className: "link clip", title: `Go to ${label} (${id})`, onclick: () => jumpTo(id) },
          label,
        )
      : h(
          "span",
          {
            className: `link clip ${id ? "broken" : "faint"}`,
            title: id ? "The entity that this refers to no longer exists." : "",
          },
          id ? `missing (${id})` : id === null ? "mixed" : "none",
        );
  return [
    target,
    smallButton("Pick", `Pick an entity for ${name}`, pick),
    id !== "" && smallButton("×", `Clear ${name}`, () => act(() => set(""))),
  ];
}

/** @param {Slot} slot @param {string} none The JSON for no entity. */
export function referenceControl(slot, none) {
  const id = slot.common((value) =>
    value === undefined || value === "null" || value === '"0v0"' ? "" : JSON.parse(stringify(value)),
  );
  return link(slot.name, id, slot.target.references[id ?? ""]?.label, (picked) =>
    slot.update(() => (picked ? JSON.stringify(picked) : none)),
  );
}
