// Builds a form for a value from its schema.
import { UNKNOWN, blankOf, variantValue } from "./catalog.js";
import {
  boolControl,
  checkBox,
  draggable,
  isNumber,
  jsonControl,
  maskControl,
  numberControl,
  referenceControl,
  stringControl,
} from "./controls.js";
import { prompt } from "./dialogs.js";
import { h, inputOf, note, removeButton, smallButton } from "./dom.js";
import { choose, errorsOf, shown } from "./drafts.js";
import { child, keysOf, stringify, withChild } from "./json.js";
import { act } from "./queue.js";

/** @typedef {import("./slot.js").Slot} Slot */
/**
 * What a value adds to its row.
 * @typedef {object} Parts
 * @property {Children} [inputs]
 * @property {string[]} [keys] The keys of the inputs whose errors the row shows, besides the value's own.
 * @property {() => Children} [nested] The rows below it.
 * @property {boolean} [isGroup] Whether the nested rows can be folded away.
 * @property {Props<"span">} [label]
 */

const PAGE = 50;
/** What the user has folded or unfolded, by name, so that it stays so for other entities. @type {Map<string, boolean>} */
const unfolded = new Map();
/** What was unfolded when it was first shown, which a change of its value must not alter. @type {Map<string, boolean>} */
const unfoldedAtFirst = new Map();
/** How many items each long list shows. @type {Map<string, number>} */
const limits = new Map();
let redraw = () => {};

/** @param {() => void} listener */
export const onFolding = (listener) => (redraw = listener);

export const forgetFolding = () => unfoldedAtFirst.clear();

/** Returns whether something is unfolded, and the button that changes that. @param {string} name @param {string} text @param {boolean} byDefault @param {string} [title] */
export function fold(name, text, byDefault, title = "") {
  if (!unfoldedAtFirst.has(name)) unfoldedAtFirst.set(name, byDefault);
  const isOpen = unfolded.get(name) ?? unfoldedAtFirst.get(name);
  const onclick = () => {
    unfolded.set(name, !isOpen);
    redraw();
  };
  return {
    isOpen,
    button: h(
      "button",
      { className: "fold clip", ariaExpanded: String(isOpen), title, tabIndex: -1, onclick },
      text,
    ),
  };
}

/** @param {string} key @param {Children} label @param {Children} inputs @param {string[]} errorKeys @param {string} [className] */
export const row = (key, label, inputs, errorKeys, className = "") =>
  h(
    "div",
    { key, className: `field ${className}` },
    label,
    h("div", { className: "inputs" }, inputs),
    errorsOf(errorKeys),
  );

/** @param {Slot} slot @param {string} text @param {Children} [extra] @returns {Children} */
function field(slot, text, extra) {
  const { inputs, keys = [], nested, isGroup, label } = partsOf(slot);
  const title = [slot.name, slot.schema.doc].filter(Boolean).join("\n\n");
  const folded = isGroup
    ? fold(slot.name, text, (slot.common() ?? "").length < 100 && slot.common() !== "", title)
    : null;
  // Every instance has a position of its own.
  const isOverridden = slot.isOverridden && slot.name !== "2d:transform.position";
  const revert =
    isOverridden &&
    smallButton("↺", `Revert ${slot.name} to the prefab's value`, () => act(() => slot.revert()), {
      tabIndex: -1,
    });
  const className = isOverridden ? "overridden" : slot.common() === "" ? "omitted" : "";
  return [
    row(
      slot.key,
      folded?.button ?? h("span", { className: "clip", title, ...label }, text),
      [inputs, revert, extra],
      [slot.key, ...keys],
      className,
    ),
    nested &&
      (folded?.isOpen ?? true) &&
      h("div", { key: `${slot.key} nested`, className: "nest" }, nested()),
  ];
}

/** @param {Slot} slot @returns {Parts} */
function partsOf(slot) {
  const { schema } = slot;
  if (isNumber(schema))
    return schema.hints?.mask && schema.type[0] === "u"
      ? { inputs: maskControl(slot) }
      : { inputs: numberControl(slot), label: draggable(slot) };
  switch (schema.type) {
    case "unit":
      return {};
    case "bool":
      return { inputs: boolControl(slot) };
    case "char":
    case "string":
      return { inputs: stringControl(slot) };
    case "entity":
      return { inputs: referenceControl(slot, '"0v0"') };
    case "option":
      return optionParts(slot, /** @type {Schema} */ (schema.content));
    case "enum":
      return enumParts(slot);
    case "tuple":
      return tupleParts(slot);
    case "struct":
      return { isGroup: true, nested: () => structFields(slot) };
    case "list":
    case "map":
      return collectionParts(slot);
    default:
      return { inputs: jsonControl(slot) };
  }
}

/** @param {Slot} slot @param {string} [tag] A key that is shown elsewhere. */
function structFields(slot, tag) {
  const fields = slot.schema.fields ?? [];
  const others = [...new Set(slot.values.flatMap(keysOf))].filter(
    (key) => key !== tag && fields.every(({ name }) => name !== key),
  );
  const slots = [
    ...fields.map((schema) => slot.at(schema.name, schema)),
    ...others.map((key) => slot.at(key, UNKNOWN)),
  ];
  return slots
    .filter((slot) => !(slot.schema.hints?.internal && slot.common() === ""))
    .map((slot) => field(slot, slot.path.at(-1) ?? ""));
}

/** @param {Slot} slot @param {Schema} content @returns {Parts} */
function optionParts(slot, content) {
  if (content.type === "entity") return { inputs: referenceControl(slot, "null") };
  // Such a value is wrapped in a file, or is of any form.
  if (["option", "unit", "unknown"].includes(content.type)) return { inputs: jsonControl(slot) };
  const isSet = slot.common((value) => String(value !== undefined && value !== "null"));
  const box = checkBox(`${slot.key} set`, `Set ${slot.name}`, isSet, (isOn) =>
    slot.update((old) => (!isOn ? "null" : old && old !== "null" ? old : blankOf(content))),
  );
  if (isSet !== "true") return { inputs: [box, h("span", { className: "faint" }, isSet ? "none" : "mixed")] };
  const parts = partsOf(slot.as(content));
  return { ...parts, isGroup: false, inputs: [box, parts.inputs] };
}

/** @param {Slot} slot @returns {Parts} */
function enumParts(slot) {
  const { schema } = slot;
  const { tag, content: contentKey, variants = [] } = schema;
  /** @param {Json | undefined} value */
  const nameOf = (value) =>
    value instanceof Map && !tag
      ? keysOf(value)[0]
      : JSON.parse(stringify(tag ? child(value, tag) : value) || '""');
  const name = slot.common(nameOf);
  const [variant, key] = [variants.find((variant) => variant.name === name), `${slot.key} variant`];
  /** @param {Event} event */
  function onchange(event) {
    const picked = variants.find(({ name }) => name === inputOf(event).value);
    if (picked)
      choose(key, picked.name, () =>
        slot.update((old) => (nameOf(old) === picked.name ? old : variantValue(schema, picked))),
      );
  }
  const options = [
    !variant &&
      h("option", { key: "other", value: "", disabled: true }, name === null ? "mixed" : name || "default"),
    variants.map(({ name, doc = "" }) => h("option", { key: `is ${name}`, value: name, title: doc }, name)),
  ];
  const menu = h(
    "select",
    {
      key,
      name: slot.name,
      ariaLabel: slot.name,
      title: variant?.doc ?? "",
      value: shown(key, variant?.name ?? ""),
      onchange,
    },
    options,
  );
  if (!variant?.content) return { inputs: menu };
  const inner = !tag
    ? slot.at(variant.name, variant.content)
    : typeof contentKey === "string"
      ? slot.at(contentKey, variant.content)
      : slot.as(variant.content);
  const isInline = tag && typeof contentKey !== "string";
  return {
    inputs: menu,
    nested: () =>
      isInline || inner.schema.type === "struct" ? structFields(inner, tag) : field(inner, variant.name),
  };
}

/** @param {Slot} slot @returns {Parts} */
function tupleParts(slot) {
  const slots = (slot.schema.elements ?? []).map((schema, index) =>
    slot.at(String(index), { ...schema, hints: { range: slot.schema.hints?.range, ...schema.hints } }),
  );
  if (slots.length > 3 || !slots.every(({ schema }) => isNumber(schema)))
    return { isGroup: true, nested: () => slots.map((slot, index) => field(slot, String(index))) };
  const isVector = slot.schema.type_name?.includes("Vec");
  const inputs = slots.map((slot, index) => [
    h(
      "span",
      { key: `${slot.key} axis`, ...draggable(slot), className: "draggable axis" },
      isVector ? "xyz"[index] : "·",
    ),
    numberControl(slot).at(-1),
  ]);
  return { inputs, keys: slots.map(({ key }) => key) };
}

/** @param {Slot} slot */
async function addEntry(slot) {
  const key = await prompt(`Add to ${slot.name}`, "", "Add", "Type the new entry's key.");
  if (key === null) return;
  await act(() =>
    slot.update((old) => {
      if (child(old, key) !== undefined) throw new Error(`${slot.name} has an entry "${key}" already.`);
      return withChild(old, key, blankOf(slot.schema.value ?? UNKNOWN));
    }, "add to"),
  );
}

/** @param {Slot} slot @returns {Parts} */
function collectionParts(slot) {
  const { type, element = UNKNOWN, value = UNKNOWN, unique } = slot.schema;
  if (slot.common((value) => JSON.stringify(keysOf(value))) === null)
    return { inputs: h("span", { className: "faint" }, "mixed") };
  const [keys, limit] = [keysOf(slot.values[0]), limits.get(slot.name) ?? PAGE];
  function add() {
    unfolded.set(slot.name, true);
    if (type === "map") return addEntry(slot);
    return act(() =>
      slot.update(
        (old = []) =>
          Array.isArray(old) ? [...old, (unique ? undefined : old.at(-1)) ?? blankOf(element)] : old,
        "add to",
      ),
    );
  }
  function showMore() {
    limits.set(slot.name, limit + 4 * PAGE);
    redraw();
  }
  /** @param {string} key @param {number} index */
  function item(key, index) {
    const own = slot.at(key, type === "map" ? value : element);
    const swap = (/** @type {Json | undefined} */ old) =>
      Array.isArray(old) && index < old.length
        ? old.toSpliced(index - 1, 2, old[index], old[index - 1])
        : old;
    const up =
      type === "list" &&
      !unique &&
      index > 0 &&
      smallButton("↑", `Move ${own.name} up`, () => act(() => slot.update(swap, "reorder")), {
        tabIndex: -1,
      });
    return field(own, key, [
      up,
      removeButton(`Remove ${own.name}`, () => act(() => own.update(() => undefined, "remove"))),
    ]);
  }
  return {
    isGroup: true,
    inputs: [
      h("span", { className: "faint grow" }, keys.length === 1 ? "1 item" : `${keys.length} items`),
      smallButton("+", `Add to ${slot.name}`, add),
    ],
    nested: () => [
      keys.slice(0, limit).map(item),
      keys.length > limit &&
        note(smallButton(`${keys.length - limit} more`, `Show more of ${slot.name}`, showMore)),
    ],
  };
}

/** Describes the rows for a whole component or resource. @param {Slot} slot */
export const form = (slot) =>
  slot.schema.type === "struct" ? structFields(slot) : slot.schema.type !== "unit" && field(slot, "value");
