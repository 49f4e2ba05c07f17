// Helpers that create elements and dialogs. Strings are always inserted as text, never as HTML.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} text @param {string} [className] */
export const clipped = (text, className = "") =>
  make("span", { className: `clip ${className}`, title: text }, text);

/**
 * Creates a small button, whose clicks don't reach the element around it.
 * @param {string} text
 * @param {string} title
 * @param {() => unknown} action
 */
export function smallButton(text, title, action) {
  /** @param {Event} event */
  const onclick = (event) => {
    event.preventDefault();
    event.stopPropagation();
    return action();
  };
  return make("button", { className: "small", title, ariaLabel: title, onclick }, text);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

let toastTimer = 0;

/** @param {unknown} error */
export function toast(error) {
  Object.assign(byId("toast"), { hidden: false, textContent: messageOf(error) });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 6000);
}

/**
 * Shows a modal dialog. Resolves to the value that `fill` answers with, or to null if it is
 * cancelled.
 * @template T @param {string} title
 * @param {(answer: (value: T) => void) => {body: Node[], confirm?: [string, () => T]}} fill
 * @returns {Promise<T | null>}
 */
export function dialog(title, fill) {
  const box = make("dialog");
  document.body.append(box);
  return new Promise((resolve) => {
    /** @param {T | null} value */
    const answer = (value) => {
      box.remove();
      resolve(value);
    };
    const { body, confirm } = fill(answer);
    const cancel = make("button", { type: "button", onclick: () => answer(null) }, "Cancel");
    const buttons = make(
      "div",
      { className: "buttons" },
      cancel,
      ...(confirm ? [make("button", { className: "primary" }, confirm[0])] : []),
    );
    const form = make("form", {}, make("h3", {}, title), ...body, buttons);
    form.onsubmit = (event) => {
      event.preventDefault();
      if (confirm) answer(confirm[1]());
    };
    box.onclose = () => answer(null);
    box.append(form);
    box.showModal();
  });
}

/** @param {string} title @param {string} text @param {string} verb */
export const confirm = (title, text, verb) =>
  dialog(title, () => ({ body: [make("p", {}, text)], confirm: [verb, () => true] }));

/** @param {string} title @param {string} value @param {string} verb @param {string} [hint] */
export function prompt(title, value, verb, hint = "") {
  const input = make("input", { value, ariaLabel: title, required: true, onfocus: () => input.select() });
  return dialog(title, () => ({
    body: [input, make("p", { className: "faint" }, hint)],
    confirm: [verb, () => input.value.trim()],
  }));
}

/** @template T @param {[string, T][]} choices @param {(value: T) => void} answer */
export const choiceButtons = (choices, answer) =>
  choices.map(([text, value]) =>
    make("button", { type: "button", className: "clip", onclick: () => answer(value) }, text),
  );

/** @template T @param {string} title @param {[string, T][]} choices @param {string} emptyText @returns {Promise<T | null>} */
export const choose = (title, choices, emptyText) =>
  dialog(title, (answer) => ({
    body: [
      make(
        "div",
        { className: "choices" },
        ...(choices.length ? choiceButtons(choices, answer) : [emptyText]),
      ),
    ],
  }));

/**
 * Wraps `work` so that its runs never overlap. Calls during a run share one more run afterwards.
 * A call waits only for its own run, so steady polling of a slow server can't hold it up for good.
 * @param {() => Promise<void>} work
 */
export function oneAtATime(work) {
  /** @type {Promise<void> | null} */
  let running = null;
  /** @type {Promise<void> | null} */
  let queued = null;
  /** @returns {Promise<void>} */
  function run() {
    queued = null;
    return (running = work().finally(() => (running = null)));
  }
  return () => queued ?? (running ? (queued = running.then(run, run)) : run());
}
