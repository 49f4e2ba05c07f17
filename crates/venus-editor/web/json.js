// Finds the structure of a JSON string without parsing its numbers, which JavaScript would round.

/**
 * Returns the tree of a JSON string. It must be valid, as the engine's JSON is.
 * @param {string} json
 * @returns {JsonNode}
 */
export function outline(json) {
  const tokens = json.matchAll(/"(?:[^"\\]+|\\.)*"|[[\]{}]|[^\s,:[\]{}]+/g);
  const next = () => /** @type {RegExpExecArray} */ (tokens.next().value);
  /** @param {RegExpExecArray} first @returns {JsonNode} */
  function node(first) {
    const kind = first[0] === "{" ? "object" : first[0] === "[" ? "list" : "plain";
    /** @type {[string, JsonNode][]} */
    const children = [];
    let last = first;
    while (kind !== "plain" && !"]}".includes((last = next())[0])) {
      children.push(
        kind === "list" ? [String(children.length), node(last)] : [JSON.parse(last[0]), node(next())],
      );
    }
    return { start: first.index, end: last.index + last[0].length, kind, children };
  }
  return node(next());
}

/** @param {string} json @param {JsonNode} node */
export const textOf = (json, node) => json.slice(node.start, node.end);
