// What the user has entered in a field, until the level has it.
//
// A field shows its draft in place of the server's value: while it is typed, while it is on its way, and
// after it was refused. So no redraw and no other edit can wipe it.
import { h, inputOf, messageOf, toast } from "./dom.js";
import { act } from "./queue.js";
import { on } from "./store.js";

/** @typedef {{text: string, status: "typed" | "sent" | "refused", error?: string, checkField?: () => void}} Draft */
/** @type {Map<string, Draft>} */
const drafts = new Map();
/** @type {WeakMap<Element, string>} */
const keys = new WeakMap();
/** The keys whose errors the last redraw has shown. @type {Set<string>} */
const shownErrors = new Set();
let redraw = () => {};

/** @param {() => void} listener */
export const onDrafts = (listener) => (redraw = listener);
export const isTyping = () => [...drafts.values()].some(({ status }) => status === "typed");
/** @param {Element} element */
export const hasDraft = (element) =>
  ["typed", "refused"].includes(drafts.get(keys.get(element) ?? "")?.status ?? "");
/** Returns the text that a control is to show. @param {string} key @param {string} value */
export const shown = (key, value) => drafts.get(key)?.text ?? value;

/** @param {string} key @param {Draft} draft @param {() => unknown} commit @param {boolean} keepsText */
function send(key, draft, commit, keepsText) {
  drafts.set(key, draft);
  // This may run within a redraw.
  queueMicrotask(redraw);
  return act(async () => {
    try {
      await commit();
      if (drafts.get(key) === draft) drafts.delete(key);
    } catch (error) {
      Object.assign(draft, { status: "refused", error: messageOf(error) });
      if (!keepsText && drafts.get(key) === draft) drafts.delete(key);
    }
    shownErrors.clear();
    redraw();
    if (draft.error && !(drafts.get(key) === draft && shownErrors.has(key))) toast(draft.error);
  });
}

/** Queues a choice, such as that of a check box, which is shown at once. @param {string} key @param {string} text @param {() => unknown} commit */
export const choose = (key, text, commit) => send(key, { text, status: "sent" }, commit, false);

/**
 * Describes a field for text. It is applied when the user leaves it or presses Enter, and Esc cancels it.
 * @param {string} key @param {string} value @param {(text: string) => unknown} commit A job.
 * @param {Props<"input">} props @param {"input" | "textarea"} [tag]
 */
export function entry(key, value, commit, props, tag = "input") {
  /** @param {Draft["status"][]} statuses */
  function apply(statuses) {
    const draft = drafts.get(key);
    if (draft && statuses.includes(draft.status))
      send(key, { text: draft.text, status: "sent" }, () => commit(draft.text), true);
  }
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const input = inputOf(event);
    if (event.key === "Enter" && tag === "input" && !event.ctrlKey && !event.metaKey) {
      apply(["typed", "refused"]);
      input.select();
    } else if (event.key === "Escape" && hasDraft(input)) {
      event.preventDefault();
      drafts.delete(key);
      redraw();
      input.select();
    }
  }
  return h(/** @type {"input"} */ (tag), {
    key,
    spellcheck: false,
    ariaLabel: props.name,
    ...props,
    value: shown(key, value),
    ariaInvalid: String(drafts.get(key)?.status === "refused"),
    ref: (input) => keys.set(input, key),
    oninput(event) {
      const input = inputOf(event);
      drafts.set(key, {
        text: input.value,
        status: "typed",
        checkField: () => input.isConnected || apply(["typed"]),
      });
    },
    onfocus: (event) => tag === "input" && inputOf(event).select(),
    onblur: () => apply(["typed"]),
    onkeydown,
  });
}

/** Describes why the fields with these keys were refused. @param {string[]} keys */
export const errorsOf = (keys) =>
  keys.map((key) => {
    const error = drafts.get(key)?.error;
    if (error) shownErrors.add(key);
    return error && h("div", { key: `error ${key}`, className: "error", role: "alert" }, error);
  });

/** Applies what was typed in fields that a redraw has removed, which a browser doesn't count as leaving them. */
export const applyOrphans = () => [...drafts.values()].forEach((draft) => draft.checkField?.());

/** Empties the fields that were refused, before they show something else, and says what they had. */
export function dropRefusals() {
  for (const [key, { text, error }] of drafts) {
    if (!error) continue;
    drafts.delete(key);
    toast(`${text.length < 40 ? `"${text}"` : "What you typed"} wasn't applied: ${error}`);
  }
}

on(["level"], () => drafts.clear());
