// Builds a form from a value's JSON, without knowing its type.
import { get } from "./api.js";
import { choiceButtons, clipped, dialog, make, messageOf, oneAtATime, smallButton } from "./dom.js";
import { outline, textOf } from "./json.js";
import { labelOf } from "./list.js";

/** Sets the part at `path` to some JSON. @typedef {(path: string[], json: string) => Promise<unknown>} Commit */

const ID = /^"\d+v\d+"$/;
const COLOR = /^"#[0-9a-f]{6}([0-9a-f]{2})?"$/;
const NOT_FINITE = /^"?(NaN|-?Infinity)"?$/;
const MAX_FIELDS = 200;
/**
 * Which sections the user has expanded or collapsed, so that they stay so when the value changes.
 * @type {Map<string, boolean>}
 */
const expanded = new Map();

/**
 * Shows a dialog that resolves to an entity's id, to "" for no entity, or to null if it is
 * cancelled.
 * @returns {Promise<Id | null>}
 */
export const pickEntity = () =>
  dialog("Pick an entity", (answer) => {
    const choices = make("div", { className: "choices" });
    const fill = oneAtATime(async () => {
      /** @type {Row[]} */
      const rows = (await get("entities", { search: input.value, limit: 50 })).rows;
      choices.replaceChildren(
        ...choiceButtons(
          [
            ["None", ""],
            ...rows.map((row) => /** @type {[string, string]} */ ([`${labelOf(row)}  ·  ${row.id}`, row.id])),
          ],
          answer,
        ),
      );
    });
    const input = make("input", { type: "search", placeholder: "Search", oninput: fill });
    fill();
    return { body: [input, choices] };
  });

/**
 * Creates a labelled row. `build` receives a function that runs an edit, and shows any error in
 * that row.
 * @param {string} label @param {(attempt: (input: HTMLElement, edit: () => Promise<unknown>) => Promise<void>) => Node[]} build
 */
export function field(label, build) {
  const error = make("div", { className: "error", role: "alert" });
  const inputs = build(async (input, edit) => {
    [error.textContent, input.ariaInvalid] = ["", "false"];
    try {
      await edit();
    } catch (failure) {
      [error.textContent, input.ariaInvalid] = [messageOf(failure), "true"];
    }
  });
  return make(
    "div",
    { className: "field" },
    clipped(label),
    make("div", { className: "inputs" }, ...inputs),
    error,
  );
}

/** @param {string} key @param {boolean} openByDefault @param {string} className @param {(Node | string)[]} summary @param {() => Node[]} body */
export function collapsible(key, openByDefault, className, summary, body) {
  const [inside, open] = [make("div"), expanded.get(key) ?? openByDefault];
  const box = make("details", { className, open }, make("summary", {}, ...summary), inside);
  const fill = () => box.open && !inside.firstChild && inside.append(...body());
  box.ontoggle = () => {
    expanded.set(key, box.open);
    fill();
  };
  fill();
  return box;
}

/**
 * Converts a typed number to JSON, which allows no leading "+", no extra zeros and no bare ".".
 * @param {string} typed
 */
function asNumber(typed) {
  const text = typed.trim();
  if (NOT_FINITE.test(text)) return JSON.stringify(text.replaceAll('"', ""));
  const number = text
    .replace(/^\+/, "")
    .replace(/^(-?)\./, (_, sign) => `${sign}0.`)
    .replace(/\.$/, "")
    .replace(/^(-?)0+(?=\d)/, "$1");
  if (number !== "null" && !/^-?\d+(\.\d+)?([eE][-+]?\d+)?$/.test(number))
    throw new Error(`"${text}" is not a number, such as 12 or -0.5.`);
  return number;
}

/**
 * @param {string} json @param {string} name @param {(input: HTMLElement, json: () => string) => unknown} set
 * @returns {Node[]}
 */
function controls(json, name, set) {
  const input = make("input", { name, ariaLabel: name, spellcheck: false });
  /** @param {string} value @param {(typed: string) => string} toJson */
  const typed = (value, toJson) =>
    Object.assign(input, { value, onchange: () => set(input, () => toJson(input.value)) });
  const picker = (/** @type {string} */ none) =>
    smallButton("Pick", `Pick an entity for ${name}`, async () => {
      const id = await pickEntity();
      if (id !== null) await set(input, () => (id ? JSON.stringify(id) : none));
    });
  if (json === "true" || json === "false") {
    return [
      Object.assign(input, {
        type: "checkbox",
        checked: json === "true",
        onchange: () => set(input, () => String(input.checked)),
      }),
    ];
  }
  if (/^-?\d/.test(json) || NOT_FINITE.test(json)) return [typed(json.replaceAll('"', ""), asNumber)];
  if (json === "null")
    return [
      Object.assign(
        typed("", (text) => text),
        { placeholder: "none; type JSON" },
      ),
      picker("null"),
    ];
  if (ID.test(json)) return [typed(JSON.parse(json), JSON.stringify), picker('"0v0"')];
  // An input element would drop a line break, so such a string is edited as JSON.
  if (/[\n\r]/.test(JSON.parse(json))) return [typed(json, (text) => text)];
  if (!COLOR.test(json)) return [typed(JSON.parse(json), JSON.stringify)];
  const swatch = make("input", {
    type: "color",
    value: json.slice(1, 8),
    onchange: () => set(input, () => `"${swatch.value}${json.slice(8)}`),
  });
  return [swatch, typed(JSON.parse(json), JSON.stringify)];
}

/** @param {string} name @param {string} json @param {Commit} commit @returns {Node[]} */
export function form(name, json, commit) {
  /**
   * Commits a change. A path can't contain a key with a dot, so in that case the whole value is
   * sent.
   * @param {string[]} path
   * @param {JsonNode} node
   * @param {string} text
   */
  const send = (path, node, text) =>
    path.some((key) => key.includes("."))
      ? commit([], json.slice(0, node.start) + text + json.slice(node.end))
      : commit(path, text);

  /** @param {string} label @param {[string[], JsonNode][]} parts */
  const row = (label, parts) =>
    field(label, (attempt) =>
      parts.flatMap(([path, node]) =>
        controls(textOf(json, node), [name, ...path].join("."), (input, text) =>
          attempt(input, () => send(path, node, text())),
        ),
      ),
    );

  /** @param {string[]} path @param {JsonNode} node */
  function listTools(path, node) {
    const items = node.children.map(([, item]) => textOf(json, item));
    return field("", (attempt) => {
      const set = (/** @type {string[]} */ all) =>
        attempt(add, () => send(path, node, `[${all.join(", ")}]`));
      const first = make("input", { placeholder: "the first item, as JSON" });
      const add = smallButton("Add", "Add a copy of the last item", () =>
        set([...items, items.at(-1) ?? first.value]),
      );
      return items.length
        ? [add, smallButton("Remove last", "Remove the last item", () => set(items.slice(0, -1)))]
        : [first, add];
    });
  }

  /** @param {string[]} path @param {JsonNode} node @returns {Node[]} */
  function members(path, node) {
    const parts = node.children.slice(0, MAX_FIELDS).map(([key, child]) => part(key, [...path, key], child));
    if (node.children.length > MAX_FIELDS)
      parts.push(
        make("p", { className: "faint" }, `${node.children.length - MAX_FIELDS} more: edit them as JSON.`),
      );
    return node.kind === "list" ? [...parts, listTools(path, node)] : parts;
  }

  /** @param {JsonNode} node */
  const isVector = ({ kind, children }) =>
    kind === "list" &&
    [2, 3].includes(children.length) &&
    children.every(([, item]) => /^(-?\d+(\.|e)|"(NaN|-?Inf))/.test(textOf(json, item)));

  /** @param {string} label @param {string[]} path @param {JsonNode} node @returns {Node} */
  function part(label, path, node) {
    if (node.kind === "plain") return row(label, [[path, node]]);
    if (isVector(node))
      return row(
        label,
        node.children.map(([key, item]) => [[...path, key], item]),
      );
    const summary = node.kind === "list" ? `${label} (${node.children.length})` : label;
    return collapsible([name, ...path].join("."), node.end - node.start < 100, "nest", [summary], () =>
      members(path, node),
    );
  }

  if (json === "null") return [];
  const root = outline(json);
  return root.kind === "plain" || isVector(root) ? [part("value", [], root)] : members([], root);
}
