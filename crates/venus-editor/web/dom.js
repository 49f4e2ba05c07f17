// Builds the page's elements. Strings are always inserted as text, never as HTML.
//
// A panel describes itself with `h`, and `render` changes only what differs. So a redraw never takes the
// focus, a selection or a click in progress away.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Props<Tag>} props @param {Children[]} children
 * @returns {Described}
 */
export const h = (tag, props = {}, ...children) => ({ tag, props, children });

/** @type {WeakMap<Node, {key: string, props: Record<string, unknown>}>} */
const rendered = new WeakMap();

/** @param {Children} children @returns {(Described | string)[]} */
const flatten = (children) =>
  Array.isArray(children) ? children.flatMap(flatten) : children ? [children] : [];

/** Makes the contents of `parent` match a description. @param {Element} parent @param {Children[]} children */
export function render(parent, ...children) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  const wanted = flatten(children).map((child) => {
    const kind = typeof child === "string" ? "text" : `${child.tag} ${child.props.key ?? ""}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return { key: `${kind} ${counts.get(kind)}`, child };
  });
  const old = new Map([...parent.childNodes].map((node) => [rendered.get(node)?.key, node]));
  const keys = new Set(wanted.map(({ key }) => key));
  for (const [key = "", node] of old) if (!keys.has(key)) node.remove();
  let next = parent.firstChild;
  for (const { key, child } of wanted) {
    const node = old.get(key) ?? (typeof child === "string" ? new Text() : document.createElement(child.tag));
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    if (typeof child !== "string") update(/** @type {HTMLElement} */ (node), child);
    else if (node.textContent !== child) node.textContent = child;
    rendered.set(node, { key, props: typeof child === "string" ? {} : child.props });
  }
}

/** @param {HTMLElement} element @param {Described} description */
function update(element, { props, children }) {
  const old = rendered.get(element)?.props ?? {};
  // A drop-down needs its options before its value, and a slider its range.
  render(element, children);
  for (const name of Object.keys({ ...old, ...props })) {
    if (name === "key" || name === "ref" || name === "value") continue;
    const was = name === "checked" ? Reflect.get(element, name) : old[name];
    if (was !== props[name]) Reflect.set(element, name, props[name] ?? (name.startsWith("on") ? null : ""));
  }
  if ("value" in props) setValue(/** @type {HTMLInputElement} */ (element), props.value);
  if (typeof props.ref === "function") props.ref(element);
}

/** Text that was all selected stays so, so that typing still replaces it. @param {HTMLInputElement} input @param {unknown} value */
function setValue(input, value) {
  if (input.value === value) return;
  const isSelected =
    input === document.activeElement &&
    input.selectionStart === 0 &&
    input.selectionEnd === input.value.length;
  Reflect.set(input, "value", value);
  if (isSelected) input.select();
}

/** @param {Event} event */
export const inputOf = (event) => /** @type {HTMLInputElement} */ (event.currentTarget);

/** @param {string} text @param {string} [className] @param {string} [title] */
export const clipped = (text, className = "", title = text) =>
  h("span", { className: `clip ${className}`, title }, text);

/** @param {Children[]} text */
export const note = (...text) => h("p", { className: "faint" }, text);

/**
 * Describes a small button, whose clicks don't reach the element around it.
 * @param {string} text @param {string} title @param {(event: MouseEvent) => unknown} action @param {Props<"button">} [props]
 */
export function smallButton(text, title, action, props = {}) {
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    event.preventDefault();
    event.stopPropagation();
    return action(event);
  };
  const ondblclick = (/** @type {Event} */ event) => event.stopPropagation();
  return h(
    "button",
    {
      key: title,
      type: "button",
      className: "small",
      title,
      ariaLabel: title,
      onclick,
      ondblclick,
      ...props,
    },
    text,
  );
}

/** The second click of a double click would hit whatever has moved under the mouse. @param {string} title @param {() => unknown} remove */
export const removeButton = (title, remove) =>
  smallButton("×", title, (event) => event.detail < 2 && remove());

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

let toastTimer = 0;

/** @param {unknown} message @param {"error" | "news"} [className] */
export function toast(message, className = "error") {
  Object.assign(byId("toast"), { hidden: false, textContent: messageOf(message), className });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), className === "error" ? 7000 : 4000);
}
