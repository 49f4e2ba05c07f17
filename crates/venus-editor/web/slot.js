// A place within a component or a resource, on each of the entities that are edited together.
import { blankOf } from "./catalog.js";
import { child, keysOf, stringify, valueAt, withChild } from "./json.js";

export class Slot {
  /** @param {Target} target @param {Schema} schema @param {Slot | null} [parent] @param {string} [step] */
  constructor(target, schema, parent = null, step = "") {
    this.target = target;
    /** @type {Schema} */
    this.schema = schema.repeats ? { ...schema.repeats, doc: schema.doc, hints: schema.hints } : schema;
    this.parent = parent;
    /** @type {string[]} */
    this.path = parent ? [...parent.path, step] : [];
    /** The value on each entity. It is undefined if a save leaves it out. @type {(Json | undefined)[]} */
    this.values = parent ? parent.values.map((value) => child(value, step)) : target.values;
    this.name = [target.name, ...this.path].join(".");
    this.key = JSON.stringify([target.kind, target.name, this.path]);
  }

  /** @param {string} step @param {Schema} schema */
  at(step, schema) {
    return new Slot(this.target, schema, this, step);
  }

  /** Returns the same place with another schema, such as that of an option's content. @param {Schema} schema */
  as(schema) {
    const { doc, hints } = this.schema;
    return new Slot(
      this.target,
      { ...schema, doc: doc ?? schema.doc, hints: { ...schema.hints, ...hints } },
      this.parent,
      this.path.at(-1),
    );
  }

  /** Returns what `describe` says of all the values, or null if they differ in that. @param {(value: Json | undefined) => string} [describe] */
  common(describe = stringify) {
    const [first, ...others] = this.values.map(describe);
    return others.every((other) => other === first) ? first : null;
  }

  /** Whether any entity has a value of its own here, and not its prefab's. */
  get isOverridden() {
    const isPinned = this.target.pinned.some((pin) =>
      pin.every((step, depth) => step === (this.path[depth] ?? step)),
    );
    return (
      isPinned ||
      this.target.inherited.some((whole, index) => {
        const outer = valueAt(whole, this.path.slice(0, -1));
        return outer !== undefined && stringify(valueAt(whole, this.path)) !== stringify(this.values[index]);
      })
    );
  }

  revert() {
    return this.update(
      (own, index, { inherited }) =>
        inherited[index] === undefined ? own : valueAt(inherited[index], this.path),
      "revert",
    );
  }

  /**
   * Changes the values as they are now, which needn't be as they were drawn. It must run in a job.
   * @param {(old: Json | undefined, index: number, now: Target) => Json | undefined} change Returns undefined to remove an item.
   * @param {string} [verb] @param {string} [merge]
   */
  async update(change, verb = "set", merge) {
    const now = await this.target.current();
    const writes = now.values.map((whole, index) => {
      this.checkPlace(whole, index);
      const changed = /** @type {Json} */ (
        this.replaced(whole, change(valueAt(whole, this.path), index, now))
      );
      // Only the changed part is sent, so that a running game keeps the rest. A path can't hold every key.
      const { path } = this;
      const isAddressable = (/** @type {string} */ step, /** @type {number} */ depth) =>
        /^[^.]+$/.test(step) &&
        sameKeys(valueAt(whole, path.slice(0, depth)), valueAt(changed, path.slice(0, depth)), step);
      const depth = path.findIndex((step, depth) => !isAddressable(step, depth));
      return { path: depth < 0 ? path : path.slice(0, depth), whole: changed };
    });
    await now.write(`${verb} ${this.name}`, writes, {
      merge,
      unpinned: verb === "revert" ? this.path : undefined,
    });
  }

  /** Refuses to write if an earlier edit has given this place another meaning. @param {Json} whole @param {number} index */
  checkPlace(whole, index) {
    for (let outer = this.parent; outer; outer = outer.parent) {
      const [seen, now] = [outer.values[index], valueAt(whole, outer.path)];
      const isShorter = Array.isArray(seen) && keysOf(now).length < seen.length;
      const isGone =
        seen !== undefined &&
        (typeof now !== "object" || (outer.schema.type === "enum" && keysOf(seen)[0] !== keysOf(now)[0]));
      if (isShorter || isGone)
        throw new Error(`${outer.name} has changed meanwhile, so ${this.name} was left as it is.`);
    }
  }

  /** Returns `whole` with a new value here. @param {Json} whole @param {Json | undefined} value @returns {Json | undefined} */
  replaced(whole, value) {
    if (!this.parent) return value;
    const outer = valueAt(whole, this.parent.path) ?? blankOf(this.parent.schema);
    return this.parent.replaced(whole, withChild(outer, this.path.at(-1) ?? "", value));
  }
}

/** Returns whether a step leads to the same item in both. @param {Json | undefined} old @param {Json | undefined} now @param {string} step */
const sameKeys = (old, now, step) =>
  child(old, step) !== undefined &&
  child(now, step) !== undefined &&
  (!Array.isArray(old) || old.length === keysOf(now).length);
