// Reads and writes JSON without parsing its numbers, which JavaScript would round. An object is a Map, and
// anything but a list is its own JSON text.

/** The text must be valid, as the engine's is. @param {string} text @returns {Json} */
export function parse(text) {
  const tokens = text.matchAll(/"(?:[^"\\]+|\\.)*"|[[\]{}]|[^\s,:[\]{}]+/g);
  const next = () => /** @type {RegExpExecArray} */ (tokens.next().value)[0];
  /** @param {string} first @returns {Json} */
  function value(first) {
    if (first === "[") {
      const list = [];
      for (let token = next(); token !== "]"; token = next()) list.push(value(token));
      return list;
    }
    if (first !== "{") return first;
    const object = new Map();
    for (let key = next(); key !== "}"; key = next()) object.set(JSON.parse(key), value(next()));
    return object;
  }
  return value(next());
}

/** An absent value gives "". @param {Json | undefined} value @returns {string} */
export function stringify(value) {
  if (Array.isArray(value)) return `[${value.map(stringify).join(", ")}]`;
  if (!(value instanceof Map)) return value ?? "";
  return `{${[...value].map(([key, item]) => `${JSON.stringify(key)}: ${stringify(item)}`).join(", ")}}`;
}

/** @param {Json | undefined} value @param {string} key */
export const child = (value, key) =>
  value instanceof Map ? value.get(key) : Array.isArray(value) ? value[Number(key)] : undefined;

/** @param {Json | undefined} value @param {string[]} path */
export const valueAt = (value, path) => path.reduce(child, value);

/** @param {Json | undefined} value @returns {string[]} */
export const keysOf = (value) => (typeof value === "object" ? [...value.keys()].map(String) : []);

/**
 * Returns a copy in which one item is replaced, or with undefined removed.
 * @param {Json | undefined} value @param {string} key @param {Json | undefined} item @returns {Json}
 */
export function withChild(value, key, item) {
  if (Array.isArray(value)) return value.toSpliced(Number(key), 1, ...(item === undefined ? [] : [item]));
  const copy = new Map(value instanceof Map ? value : []);
  if (item === undefined) copy.delete(key);
  else copy.set(key, item);
  return copy;
}

/**
 * Lists the smallest parts in which two values differ. A vector counts as one part.
 * @param {Json | undefined} old @param {Json | undefined} now @param {string} path
 * @returns {[path: string, old: string, now: string][]}
 */
export function differences(old, now, path) {
  const [before, after] = [old, now].map(stringify);
  if (before === after) return [];
  const isNested = Array.isArray(old) && Array.isArray(now) && old.some((item) => typeof item === "object");
  if (!isNested && !(old instanceof Map && now instanceof Map)) return [[path, before, after]];
  return [...new Set([...keysOf(old), ...keysOf(now)])].flatMap((key) =>
    differences(child(old, key), child(now, key), `${path}.${key}`),
  );
}
