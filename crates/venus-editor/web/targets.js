// What a form can edit: a component of some entities, a resource, or a component of a prefab.
import { get } from "./api.js";
import { parse, stringify, valueAt } from "./json.js";
import { command, edit } from "./queue.js";
import { intendedEntities } from "./selection.js";
import { levelGuard } from "./store.js";

/** Parsing a large tile map takes a while, and a form is drawn far more often than it is loaded. @type {WeakMap<Value, Json>} */
const parsed = new WeakMap();

/** @param {Value[]} values @param {string} name */
function valueOf(values, name) {
  const value = values.find((value) => value.name === name);
  if (value?.json === undefined) throw new Error(`${name} isn't there now, so nothing was changed.`);
  if (!parsed.has(value)) parsed.set(value, parse(value.json));
  return /** @type {Json} */ (parsed.get(value));
}

/** @param {string} name @param {Write} write */
const pathAndJson = (name, { path, whole }) => ({
  path: [name, ...path].join("."),
  json: stringify(valueAt(whole, path)),
});

/** @param {Record<string, string> | null} components @param {string} name */
const inheritedValue = (components, name) =>
  components?.[name] === undefined ? undefined : parse(components[name]);

/** @param {Entity[]} entities @param {string} name @returns {Target} */
export function componentTarget(entities, name) {
  const intended = intendedEntities();
  return {
    kind: "entities",
    name,
    values: entities.map(({ components }) => valueOf(components, name)),
    inherited: entities.map(({ inherited }) => inheritedValue(inherited, name)),
    pinned: entities.flatMap(({ pinned }) =>
      pinned.filter(([own]) => own === name).map((path) => path.slice(1)),
    ),
    references: Object.assign(
      {},
      ...entities.map(({ components }) => components.find((value) => value.name === name)?.references),
    ),
    current: async () => componentTarget(await intended(), name),
    write(label, writes, { merge, unpinned }) {
      const sets = writes.map((write, index) => ({
        op: "set",
        id: entities[index].id,
        ...pathAndJson(name, write),
      }));
      const unpins = unpinned
        ? entities.map(({ id }) => ({ op: "unpin", id, path: [name, ...unpinned] }))
        : [];
      return edit(label, [...sets, ...unpins], merge);
    },
  };
}

/** @param {Value[]} resources @param {string} name @returns {Target} */
export function resourceTarget(resources, name) {
  const checkLevel = levelGuard();
  return {
    kind: "resources",
    name,
    values: [valueOf(resources, name)],
    inherited: [],
    pinned: [],
    references: resources.find((value) => value.name === name)?.references ?? {},
    async current() {
      checkLevel();
      return resourceTarget(await get("resources"), name);
    },
    write: (label, [write], { merge }) =>
      edit(label, [{ op: "set_resource", ...pathAndJson(name, write) }], merge),
  };
}

/** @param {string} prefab @param {PrefabDetails} details @param {string} name @returns {Target} */
export const prefabTarget = (prefab, { components, inherited }, name) => ({
  kind: "prefab",
  name,
  values: [valueOf(components, name)],
  inherited: [inheritedValue(inherited, name)],
  pinned: [],
  references: {},
  current: async () => prefabTarget(prefab, await get("prefab", { name: prefab }), name),
  write: (_, [{ whole }], { merge }) =>
    command("prefab", { name: prefab, components: { [name]: stringify(whole) }, merge }),
});
