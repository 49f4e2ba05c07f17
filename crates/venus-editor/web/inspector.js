// The inspector, which shows the selected entity's components, or the resources.
import { duplicate, moveToLayer, remove, layerNumber } from "./actions.js";
import { ApiError, get } from "./api.js";
import { byId, clipped, make, oneAtATime, prompt, smallButton } from "./dom.js";
import { field, collapsible, form, pickEntity } from "./form.js";
import { catalog, edit, isRunning, on, setView, view } from "./store.js";

const panel = byId("inspector");
/**
 * The names of the values that are being edited as raw JSON.
 * @type {Set<string>}
 */
const asJson = new Set();

/** @param {Value} value @param {(path: string, json: string) => Command} set @param {Node[]} buttons */
function section({ name, json, shown }, set, buttons) {
  /** @type {import("./form.js").Commit} */
  const commit = (path, text) =>
    edit(`set ${[name, ...path].join(".")}`, set([name, ...path].join("."), text));
  if (json === undefined) {
    const note = "This component isn't saved, or is unknown to this build, so it can't be edited here.";
    return collapsible(name, true, "section", [clipped(name), ...buttons], () => [
      make("p", { className: "faint" }, note),
      make("code", {}, shown?.slice(0, 2000) ?? ""),
    ]);
  }
  const jsonToggle = smallButton("JSON", `Edit ${name} as JSON`, () => {
    if (!asJson.delete(name)) asJson.add(name);
    return show(true);
  });
  jsonToggle.ariaPressed = String(asJson.has(name));
  const whole = () => {
    const area = make("textarea", { value: json, name, ariaLabel: name, spellcheck: false });
    return [
      area,
      field("", (attempt) => {
        area.onchange = () => attempt(area, () => commit([], area.value));
        // Leaving the text area applies it, as with any other field.
        return [make("button", { onclick: () => area.blur() }, "Apply")];
      }),
    ];
  };
  return collapsible(
    name,
    true,
    "section",
    [clipped(name), jsonToggle, ...buttons],
    asJson.has(name) ? whole : () => form(name, json, commit),
  );
}

/** @param {string} label @param {string} value @param {(text: string) => Command} command */
const textField = (label, value, command) =>
  field(label, (attempt) => {
    const input = make("input", { value, name: label, ariaLabel: label });
    input.onchange = () => attempt(input, async () => edit(`set ${label}`, command(input.value)));
    return [input];
  });

/** @param {string} label @param {Value[]} present @param {(name: string, json: string) => Command} add */
const addMenu = (label, present, add) =>
  make(
    "div",
    { className: "section" },
    field(label, (attempt) => {
      const absent = catalog.types.filter(({ name }) => present.every((value) => value.name !== name));
      const menu = make(
        "select",
        { ariaLabel: `Add a ${label}` },
        make("option", { value: "" }, `Add a ${label}…`),
        ...absent.map(({ name }) => make("option", { value: name }, name)),
      );
      menu.onchange = () =>
        attempt(menu, async () => {
          const type = absent[menu.selectedIndex - 1];
          menu.value = "";
          const json =
            type.default ??
            (await prompt(
              `Add ${type.name}`,
              "null",
              "Add",
              "It has no default, so type its value as JSON.",
            ));
          if (json) await edit(`add ${type.name}`, add(type.name, json));
        });
      return [menu];
    }),
  );

const selectionButtons = () =>
  make(
    "div",
    { className: "bar" },
    smallButton("Duplicate", "Duplicate (Ctrl+D)", duplicate),
    smallButton("To layer…", "Move to another layer (L)", moveToLayer),
    smallButton("Delete", "Delete (Del)", remove),
  );

/** @param {Entity} entity */
function entityPanel({ id, name, layer, prefab, parent, components }) {
  const parentField = field("parent", (attempt) => {
    const shown = make("input", { value: parent ?? "", placeholder: "none", readOnly: true });
    return [
      shown,
      smallButton("Pick", "Pick a parent", () =>
        attempt(shown, async () => {
          const picked = await pickEntity();
          if (picked !== null) await edit("set parent", { op: "set_parent", id, parent: picked || null });
        }),
      ),
    ];
  });
  const heading = make(
    "div",
    { className: "section" },
    make(
      "div",
      { className: "bar" },
      make("strong", { className: "clip" }, prefab ?? "Entity"),
      make("span", { className: "faint" }, id),
    ),
    selectionButtons(),
    textField("name", name ?? "", (name) => ({ op: "set_name", id, name })),
    textField("layer", String(layer), (text) => ({ op: "set_layer", ids: [id], layer: layerNumber(text) })),
    parentField,
  );
  // The transform comes first, then the game's own components, and then the plugins'.
  const rank = (/** @type {Value} */ { name }) => (name === "2d:transform" ? 0 : name.includes(":") ? 2 : 1);
  const sections = components
    .toSorted((a, b) => rank(a) - rank(b))
    .map((value) =>
      section(value, (path, json) => ({ op: "set", id, path, json }), [
        smallButton("×", `Remove ${value.name}`, () =>
          edit(`remove ${value.name}`, { op: "remove", id, component: value.name }),
        ),
      ]),
    );
  return [
    heading,
    ...sections,
    addMenu("component", components, (component, json) => ({ op: "add", id, component, json })),
  ];
}

/** @param {Value[]} resources */
function resourcePanel(resources) {
  /** @type {(path: string, json: string) => Command} */
  const set = (path, json) => ({ op: "set_resource", path, json });
  return [...resources.map((value) => section(value, set, [])), addMenu("resource", resources, set)];
}

/**
 * Returns the subject to show, its data, and a function that builds the panel.
 * @returns {Promise<[string, unknown, () => Node[]]>}
 */
async function contents() {
  const [count, id] = [view.selection.length, view.selection[0]];
  if (view.details === "resources") {
    const resources = await get("resources");
    return ["resources", resources, () => resourcePanel(resources)];
  }
  if (count > 1)
    return [
      "several",
      count,
      () => [make("div", { className: "section" }, make("p", {}, `${count} entities`), selectionButtons())],
    ];
  try {
    const entity = id && (await get("entity", { id }));
    if (entity) return [id, entity, () => entityPanel(entity)];
  } catch (error) {
    // The entity no longer exists, for example after an undo.
    if (!(error instanceof ApiError)) throw error;
    if (view.selection[0] === id) setView({ selection: [] });
  }
  return [
    "none",
    null,
    () => [
      make(
        "p",
        { className: "faint" },
        "Click an entity, or drag a box around several. Drag with the right button to pan, and scroll to zoom.",
      ),
    ],
  ];
}

let last = { subject: "", data: "" };
let isPressed = false;
panel.onpointerdown = () => (isPressed = true);
addEventListener("pointerup", () => {
  // Update after the click event that follows.
  if (isPressed) setTimeout(update);
  isPressed = false;
});

/** @param {boolean} [force] */
async function show(force) {
  const [subject, value, build] = await contents();
  const [data, focused] = [
    JSON.stringify(value),
    panel.contains(document.activeElement) ? document.activeElement : null,
  ];
  const typing =
    focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement ? focused : null;
  const isSame = subject === last.subject;
  // Rebuilding the panel would swallow a click in progress, or what is being typed while the game
  // runs.
  if (
    isSame &&
    !force &&
    (data === last.data || isPressed || (isRunning() && focused?.matches("input, textarea, select")))
  )
    return;
  const [top, typed] = [isSame ? panel.scrollTop : 0, typing?.dataset.typed ? typing.value : null];
  last = { subject, data };
  if (typing) typing.onchange = null;
  panel.replaceChildren(...build());
  panel.scrollTop = top;
  const sameField =
    isSame &&
    typing?.name &&
    /** @type {HTMLInputElement | null} */ (panel.querySelector(`[name="${CSS.escape(typing.name)}"]`));
  if (sameField) {
    sameField.focus({ preventScroll: true });
    if (typed === null) sameField.select();
    else sameField.value = typed;
  }
}

/** @param {Event} event @param {string} typed */
const noteTyping = ({ target }, typed) => target instanceof HTMLElement && (target.dataset.typed = typed);
panel.addEventListener("input", (event) => noteTyping(event, "yes"));
panel.addEventListener("change", (event) => noteTyping(event, ""));
panel.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape" || !(target instanceof HTMLElement) || !target.dataset.typed) return;
  target.onchange = null;
  target.dataset.typed = "";
  return show(true);
});
const update = oneAtATime(() => show());
on(["world", "selection", "details"], update);
