// The game's types with their schemas, and its prefabs.
import { get } from "./api.js";
import { parse } from "./json.js";

/** @type {[Types, Record<string, Schema>]} */
const [types, schemas] = await Promise.all([get("types"), get("schemas")]);
export const catalog = types;

export const reloadCatalog = async () => void Object.assign(catalog, await get("types"));

/** @type {Schema} */
export const UNKNOWN = { type: "unknown" };

/** Takes the line breaks and rustdoc's links out of a doc comment. @param {{doc?: string}} owner */
function tidyDoc(owner) {
  owner.doc &&= owner.doc
    .replace(/\[`?([^\]`]+)`?\](\([^)]*\))?/g, (whole, text, target) =>
      target || whole[1] === "`" ? text : whole,
    )
    .replace(/(?<!\n)\n(?!\n)/g, " ");
}

/** Tidies the doc comments, and makes each recursive schema point at the one that it repeats. @param {Schema} schema @param {Schema[]} outer */
function prepare(schema, outer) {
  if (schema.type === "recursive") schema.repeats = outer.at(-(schema.up ?? 1));
  const { content, element, key, value, elements = [], fields = [], variants = [] } = schema;
  [schema, ...variants].forEach(tidyDoc);
  for (const part of [
    content,
    element,
    key,
    value,
    ...elements,
    ...fields,
    ...variants.map((variant) => variant.content),
  ])
    if (typeof part === "object") prepare(part, [...outer, schema]);
}
Object.values(schemas).forEach((schema) => prepare(schema, []));

/** @param {string} name */
export const schemaOf = (name) => schemas[name] ?? UNKNOWN;

/** A shape of size 0 couldn't be seen or grabbed. @type {Record<string, string>} */
const SHAPES = {
  box: "[16, 16]",
  circle: "8",
  capsule: "[12, 24]",
  ellipse: "[24, 16]",
  polygon: "[[-8, 8], [0, -8], [8, 8]]",
  polyline: "[[-8, 0], [8, 0]]",
  line: "[[-8, 0], [8, 0]]",
};

/** Returns a first value for a schema. @param {Schema} schema @returns {Json} */
export function blankOf(schema) {
  if (schema.example !== undefined) return parse(schema.example);
  if (schema.type === "enum" && schema.variants?.length) return variantValue(schema, schema.variants[0]);
  if (schema.type === "tuple") return (schema.elements ?? []).map(blankOf);
  if (schema.type === "struct")
    return new Map(
      schema.fields?.filter((field) => !field.optional).map((field) => [field.name, blankOf(field)]),
    );
  return parse({ list: "[]", map: "{}", string: '""' }[schema.type] ?? "null");
}

/** Returns a first value for one variant of an enum. @param {Schema} schema @param {Variant} variant @returns {Json} */
export function variantValue({ tag, content: contentKey, type_name = "" }, { name, content }) {
  const isShape = /^venus_2d::.*::(Shape|Region)$/.test(type_name) && name in SHAPES;
  const inner = isShape ? parse(SHAPES[name]) : content && blankOf(content);
  if (!tag) return inner === undefined ? JSON.stringify(name) : new Map([[name, inner]]);
  /** @type {Map<string, Json>} */
  const tagged = new Map([[tag, JSON.stringify(name)]]);
  if (typeof contentKey === "string") return inner === undefined ? tagged : tagged.set(contentKey, inner);
  return new Map([...tagged, ...(inner instanceof Map ? inner : [])]);
}
