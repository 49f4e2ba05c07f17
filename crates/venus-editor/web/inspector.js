// The inspector, which shows the components of the selection or of a prefab, or the resources.
import { duplicate, layerNumber, makePrefab, moveToLayer, remove } from "./actions.js";
import { ApiError, get } from "./api.js";
import { blankOf, catalog, schemaOf } from "./catalog.js";
import { jsonControl, link } from "./controls.js";
import { choose } from "./dialogs.js";
import { byId, clipped, h, note, removeButton, render, smallButton } from "./dom.js";
import { applyOrphans, dropRefusals, entry, errorsOf, isTyping, onDrafts } from "./drafts.js";
import { fold, forgetFolding, form, onFolding, row } from "./form.js";
import { stringify } from "./json.js";
import { editPrefab } from "./prefabs.js";
import { act, command, edit } from "./queue.js";
import { MAX_INSPECTED, inspected, intendedEntities, onInspected } from "./selection.js";
import { Slot } from "./slot.js";
import { layerName, on, state, view } from "./store.js";
import { componentTarget, prefabTarget, resourceTarget } from "./targets.js";
import { pickTool } from "./tools.js";

const panel = byId("inspector");
/** The names of the values that are being edited as raw JSON. @type {Set<string>} */
const asJson = new Set();
/** @type {Value[]} */
let resources = await get("resources");
/** @type {(PrefabDetails & {name: string}) | null} */
let prefab = null;

/** @param {string} name @param {Children} buttons @param {() => Children} body @param {string} [className] */
function section(name, buttons, body, className = "") {
  const { doc, hints } = schemaOf(name);
  const { isOpen, button } = fold(name, name, !hints?.internal, doc);
  return h(
    "div",
    { key: name, className: `section ${className}` },
    h("div", { className: "heading" }, button, buttons),
    isOpen && body(),
  );
}

/** @param {Target} target @param {Children} buttons @param {string} [className] */
function editable(target, buttons, className) {
  const [{ name }, slot] = [target, new Slot(target, schemaOf(target.name))];
  function toggle() {
    if (!asJson.delete(name)) asJson.add(name);
    show();
  }
  const jsonButton = smallButton("JSON", `Edit ${name} as JSON`, toggle, {
    ariaPressed: String(asJson.has(name)),
    tabIndex: -1,
  });
  // A click on the button leaves the text area, which applies it.
  const whole = () => [jsonControl(slot, "textarea"), errorsOf([slot.key]), h("button", {}, "Apply")];
  return section(name, [jsonButton, buttons], asJson.has(name) ? whole : () => form(slot), className);
}

/** The transform comes first, then the game's own types, and then those of plugins. @param {{name: string}} value */
const rank = ({ name }) =>
  name === "2d:transform" ? 0 : schemaOf(name).hints?.internal ? 3 : name.includes(":") ? 2 : 1;
/** @template {{name: string}} T @param {T[]} values */
const ranked = (values) => values.toSorted((a, b) => rank(a) - rank(b));

/** @param {"component" | "resource"} kind @param {{name: string}[]} present @param {(name: string, json: string) => unknown} add A job. */
function addButton(kind, present, add) {
  async function pick() {
    const offered = catalog.types.filter(({ name }) => {
      const { resource = resources.some((value) => value.name === name), internal } =
        schemaOf(name).hints ?? {};
      return resource === (kind === "resource") && !internal && present.every((value) => value.name !== name);
    });
    const choices = ranked(offered).map((type) => ({
      text: type.name,
      detail: schemaOf(type.name).doc?.split(/(?<=\.)\s/)[0],
      value: type,
    }));
    const type = await choose(
      `Add a ${kind}`,
      choices,
      kind === "resource"
        ? "Nothing matches. A type is offered here if it has #[component(hints(resource))]."
        : undefined,
    );
    if (type) await act(() => add(type.name, type.default ?? stringify(blankOf(schemaOf(type.name)))));
  }
  return h(
    "div",
    { key: "add", className: "section" },
    h("button", { className: "wide", onclick: pick }, `Add a ${kind}`),
  );
}

/** Returns a job's way to edit each of the entities that an input is meant for. */
function selectionEditor() {
  const intended = intendedEntities();
  /** @param {string} label @param {(entity: Entity) => Command | false} describe */
  return async (label, describe) =>
    edit(
      label,
      (await intended()).flatMap((entity) => describe(entity) || []),
    );
}

/** @param {Entity[]} entities @param {(entity: Entity) => string} describe */
function common(entities, describe) {
  const texts = new Set(entities.map(describe));
  return texts.size === 1 ? describe(entities[0]) : null;
}

const selectionButtons = () =>
  h(
    "div",
    { className: "bar" },
    smallButton("Duplicate", "Duplicate (Ctrl+D)", () => act(duplicate)),
    smallButton("To layer…", "Move to another layer (L)", moveToLayer),
    smallButton("Make prefab…", "Make a prefab from the selection", makePrefab),
    smallButton("Delete", "Delete (Del)", () => act(remove)),
  );

/** @param {Entity[]} entities */
function heading(entities) {
  const [[first], editEach] = [entities, selectionEditor()];
  /** @param {string} name @param {string | null} value @param {(text: string, id: Id) => Command} describe @param {Children} [extra] */
  function textRow(name, value, describe, extra) {
    const key = `entity ${name}`;
    const input = entry(key, value ?? "", (text) => editEach(`set ${name}`, ({ id }) => describe(text, id)), {
      name,
      placeholder: value === null ? "mixed" : "",
    });
    return row(key, clipped(name), [input, extra], [key]);
  }
  const [prefabName, layer, parent] = [
    common(entities, (it) => it.prefab ?? ""),
    common(entities, (it) => String(it.layer)),
    common(entities, (it) => it.parent ?? ""),
  ];
  const setParent = (/** @type {Id} */ parent) =>
    editEach("set parent", ({ id }) => ({ op: "set_parent", id, parent: parent || null }));
  return h(
    "div",
    { key: "heading", className: "section" },
    h(
      "div",
      { className: "bar" },
      h("strong", { className: "clip" }, entities.length > 1 ? `${entities.length} entities` : first.label),
      entities.length === 1 && h("span", { className: "faint" }, first.id),
    ),
    selectionButtons(),
    first.missing_prefab &&
      h(
        "p",
        { className: "error" },
        `Its prefab "${first.missing_prefab}" isn't defined in this build. The file keeps the entity as it is written. You can move, name or delete it.`,
      ),
    entities.length === 1 && textRow("name", first.name ?? "", (name, id) => ({ op: "set_name", id, name })),
    textRow(
      "layer",
      layer,
      (text, id) => ({ op: "set_layer", ids: [id], layer: layerNumber(text) }),
      layer !== null &&
        layer in state.settings.layer_names &&
        clipped(layerName(Number(layer)), "faint grow"),
    ),
    row(
      "parent",
      clipped("parent"),
      link("the parent", parent, first.parent_label ?? undefined, setParent),
      [],
    ),
    prefabName &&
      row(
        "prefab",
        clipped("prefab"),
        h(
          "button",
          {
            className: "link clip",
            title: `Edit the prefab ${prefabName}`,
            onclick: () => editPrefab(prefabName),
          },
          prefabName,
        ),
        [],
      ),
  );
}

/** @param {Entity[]} entities */
function entityPanel(entities) {
  const [[first], editEach] = [entities, selectionEditor()];
  const has = (/** @type {Entity} */ entity, /** @type {string} */ name) =>
    entity.components.some((value) => value.name === name);
  const shared = first.components.filter(
    ({ name }) => entities.every((entity) => has(entity, name)) && !name.startsWith("missing prefab: "),
  );
  const sections = ranked(shared).map(({ name, json, shown = "" }) => {
    const removal = removeButton(`Remove ${name}`, () =>
      act(() =>
        editEach(
          `remove ${name}`,
          (entity) => has(entity, name) && { op: "remove", id: entity.id, component: name },
        ),
      ),
    );
    const reason = "This component isn't saved, or is unknown to this build, so it can't be edited here.";
    if (json === undefined)
      return section(name, removal, () => [note(reason), h("code", {}, shown.slice(0, 2000))]);
    const isAdded = entities.some(({ inherited }) => inherited && !(name in inherited));
    const shapeButton =
      ["2d:collider", "2d:joint"].includes(name) &&
      entities.length === 1 &&
      smallButton(
        "Shape",
        `Drag the handles of ${name} (H)`,
        () => act(() => pickTool(view.tool === "shape" ? "select" : "shape")),
        { ariaPressed: String(view.tool === "shape"), tabIndex: -1 },
      );
    return editable(componentTarget(entities, name), [shapeButton, removal], isAdded ? "added" : "");
  });
  const lacking = Object.keys(first.inherited ?? {}).filter((name) =>
    entities.every((entity) => !has(entity, name) && entity.inherited?.[name]),
  );
  const removed = lacking.map((name) => {
    const restore = () =>
      act(() =>
        editEach(`revert ${name}`, ({ id, inherited }) => ({
          op: "add",
          id,
          component: name,
          json: inherited?.[name],
        })),
      );
    return h(
      "div",
      { key: name, className: "section removed" },
      h(
        "div",
        { className: "heading" },
        clipped(name, "grow", "The prefab has this component."),
        smallButton("↺", `Bring back ${name}`, restore),
      ),
    );
  });
  const add = addButton("component", shared, (component, json) =>
    editEach(
      `add ${component}`,
      (entity) => !has(entity, component) && { op: "add", id: entity.id, component, json },
    ),
  );
  return [heading(entities), sections, removed, !first.missing_prefab && add];
}

function selectionPanel() {
  const count = view.selection.length;
  if (inspected.length) return entityPanel(inspected);
  if (count > MAX_INSPECTED)
    return h(
      "div",
      { className: "section" },
      h("p", {}, `${count} entities`),
      selectionButtons(),
      note(`Select at most ${MAX_INSPECTED} to edit their components.`),
    );
  return note(
    count && state.mode !== "editing"
      ? "The selected entity doesn't exist at this tick."
      : "Click an entity, or drag a box around several. Drag with the right button to pan, and scroll to zoom.",
  );
}

function resourcePanel() {
  const sections = ranked(resources).map((value) =>
    editable(
      resourceTarget(resources, value.name),
      value.removable &&
        removeButton(`Remove ${value.name}`, () =>
          act(() => edit(`remove ${value.name}`, [{ op: "remove_resource", name: value.name }])),
        ),
    ),
  );
  return [
    sections,
    addButton("resource", resources, (path, json) =>
      edit(`add ${path}`, [{ op: "set_resource", path, json }]),
    ),
  ];
}

function prefabPanel() {
  if (!prefab) return note("Pick a prefab below and press Edit, or click the prefab of a selected entity.");
  const [details, { name, components, file, read_only }] = [prefab, prefab];
  const set = (/** @type {string} */ component, /** @type {string | null} */ json) =>
    command("prefab", { name, components: { [component]: json } });
  const sections = ranked(components).map((value) =>
    editable(
      prefabTarget(name, details, value.name),
      removeButton(`Remove ${value.name}`, () => act(() => set(value.name, null))),
    ),
  );
  const text = read_only
    ? `Read only: ${read_only}.`
    : `A change is written to ${file} at once, and reaches every instance that has no value of its own.`;
  return [
    h(
      "div",
      { className: "section prefab" },
      h("strong", {}, `The prefab ${name}`),
      h("p", { className: read_only ? "error" : "faint" }, text),
    ),
    h("fieldset", { disabled: read_only !== null }, sections, addButton("component", components, set)),
  ];
}

let subject = "";

function show() {
  const next = {
    selection: `entities ${inspected.map(({ id }) => id)}`,
    resources: "resources",
    prefab: `prefab ${prefab?.name}`,
  }[view.details];
  // The field that is being typed in must stay.
  if (next !== subject && isTyping()) return;
  if (next !== subject) {
    dropRefusals();
    forgetFolding();
  }
  render(
    panel,
    h(
      "div",
      { key: view.details },
      { selection: selectionPanel, resources: resourcePanel, prefab: prefabPanel }[view.details](),
    ),
  );
  if (next !== subject && !panel.contains(document.activeElement)) panel.scrollTop = 0;
  subject = next;
  applyOrphans();
}

on(["world", "details", "editedPrefab", "settings", "tool"], async () => {
  const name = view.editedPrefab;
  if (view.details === "resources") resources = await get("resources");
  try {
    if (view.details === "prefab")
      prefab = name === null ? null : { name, ...(await get("prefab", { name })) };
  } catch (error) {
    // Undo has removed it.
    if (!(error instanceof ApiError)) throw error;
    prefab = null;
  }
  show();
});
onInspected(show);
onDrafts(show);
onFolding(show);
