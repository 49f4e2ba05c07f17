// What a form can edit: a component of some entities, a resource, or a component of a prefab.
import { get, post } from "./api.js";
import { parse, stringify, valueAt } from "./json.js";
import { command, edit } from "./queue.js";
import { state } from "./store.js";

/** Parsing a large tile map takes a while, and a form is drawn far more often than it is loaded. @type {WeakMap<Value, Json>} */
const parsed = new WeakMap();

/** @param {Value[]} values @param {string} name */
function valueOf(values, name) {
  const value = values.find((value) => value.name === name);
  if (value?.json === undefined)
    throw new Error(`${name} has been removed meanwhile, so it can't be changed.`);
  if (!parsed.has(value)) parsed.set(value, parse(value.json));
  return /** @type {Json} */ (parsed.get(value));
}

/** @param {string} name @param {Write} write */
const pathAndJson = (name, { path, whole }) => ({
  path: [name, ...path].join("."),
  json: stringify(valueAt(whole, path)),
});

/** Returns a function that fails once another level is open, in which the same ids mean other entities. */
export function levelGuard() {
  const { level } = state;
  return () => {
    if (state.level !== level)
      throw new Error("Another level has been opened meanwhile, so nothing was changed.");
  };
}

/** @param {Entity[]} entities @param {string} name @returns {Target} */
export function componentTarget(entities, name) {
  const [ids, checkLevel] = [entities.map(({ id }) => id), levelGuard()];
  return {
    subject: ids.join(),
    name,
    values: entities.map(({ components }) => valueOf(components, name)),
    inherited: entities.map(({ inherited }) =>
      inherited?.[name] === undefined ? undefined : parse(inherited[name]),
    ),
    references: Object.assign(
      {},
      ...entities.map(({ components }) => components.find((value) => value.name === name)?.references),
    ),
    async read() {
      checkLevel();
      /** @type {Entity[]} */
      const now = await post("inspect", { ids });
      if (now.length < ids.length) throw new Error(`The entity is gone, so ${name} can't be changed.`);
      return now.map(({ components }) => valueOf(components, name));
    },
    write: (label, writes, merge) =>
      edit(
        label,
        writes.map((write, index) => ({ op: "set", id: ids[index], ...pathAndJson(name, write) })),
        merge,
      ),
  };
}

/** @param {Value} resource @returns {Target} */
export function resourceTarget(resource) {
  const [{ name, references = {} }, checkLevel] = [resource, levelGuard()];
  return {
    subject: "resources",
    name,
    values: [valueOf([resource], name)],
    inherited: [],
    references,
    async read() {
      checkLevel();
      return [valueOf(await get("resources"), name)];
    },
    write: (label, [write], merge) =>
      edit(label, [{ op: "set_resource", ...pathAndJson(name, write) }], merge),
  };
}

/** @param {string} prefab @param {Value} component @returns {Target} */
export function prefabTarget(prefab, component) {
  const { name, references = {} } = component;
  return {
    subject: `prefab ${prefab}`,
    name,
    values: [valueOf([component], name)],
    inherited: [],
    references,
    read: async () => [valueOf((await get("prefab", { name: prefab })).components, name)],
    write: (_, [{ whole }], merge) =>
      command("prefab", { name: prefab, components: { [name]: stringify(whole) }, merge }),
  };
}
