// Modal dialogs: questions, prompts, and lists to search.
import { clipped, h, inputOf, note, render } from "./dom.js";
import { oneAtATime } from "./serial.js";

/** How many questions jobs have asked. */
export let questionCount = 0;

/** Notes that a job waits for a dialog. @template T @param {Promise<T>} answer */
export function question(answer) {
  questionCount += 1;
  return answer;
}

/**
 * Shows a dialog. Resolves to the value that it answers with, or to null if it is cancelled.
 * @template T @param {string} title
 * @param {(answer: (value: T) => void, redraw: () => void) => {body: Children, buttons?: Children, submit?: () => unknown}} describe
 * @returns {Promise<T | null>}
 */
function dialog(title, describe) {
  const box = document.body.appendChild(document.createElement("dialog"));
  return new Promise((resolve) => {
    /** @param {T | null} value */
    const answer = (value) => {
      box.close();
      box.remove();
      resolve(value);
    };
    function redraw() {
      const { body, buttons, submit } = describe(answer, redraw);
      /** @param {Event} event */
      const onsubmit = (event) => {
        event.preventDefault();
        return submit?.();
      };
      const cancel = h("button", { key: "cancel", type: "button", onclick: () => answer(null) }, "Cancel");
      render(
        box,
        h(
          "form",
          { onsubmit },
          h("h3", {}, title),
          body,
          h("div", { className: "buttons" }, cancel, buttons),
        ),
      );
    }
    box.onclose = () => answer(null);
    redraw();
    box.showModal();
  });
}

/**
 * Asks a question, and resolves to one of the `verbs`. Cancel has the focus, so that Enter loses nothing.
 * @param {string} title @param {string} text @param {string[]} verbs @returns {Promise<string | null>}
 */
export const ask = (title, text, ...verbs) =>
  dialog(title, (answer) => ({
    body: h("p", {}, text),
    buttons: verbs.map((verb, index) =>
      h(
        "button",
        {
          type: "button",
          className: index === verbs.length - 1 ? "primary" : "",
          onclick: () => answer(verb),
        },
        verb,
      ),
    ),
  }));

/** @param {string} title @param {string} value @param {string} verb @param {string} [hint] @returns {Promise<string | null>} */
export const prompt = (title, value, verb, hint = "") =>
  dialog(title, (answer) => ({
    body: [
      h("input", {
        value,
        ariaLabel: title,
        onfocus: (event) => inputOf(event).select(),
        oninput: (event) => (value = inputOf(event).value),
      }),
      note(hint),
    ],
    buttons: h("button", { className: "primary" }, verb),
    submit: () => answer(value.trim()),
  }));

/**
 * Lets the user search a list, and pick from it with the mouse, or with the arrow keys and Enter.
 * @template T @param {string} title @param {(search: string) => Promise<Choice<T>[]>} find @param {string} [emptyText]
 * @returns {Promise<T | null>}
 */
export function search(title, find, emptyText = "Nothing matches.") {
  /** @type {Choice<T>[] | null} */
  let choices = null;
  let [text, current] = ["", 0];
  /** @type {(() => Promise<unknown>) | null} */
  let load = null;
  /** @type {Promise<unknown>} */
  let loaded = Promise.resolve();
  return dialog(title, (answer, redraw) => {
    if (!load) {
      load = oneAtATime(async () => {
        choices = await find(text);
        redraw();
      });
      loaded = load();
    }
    /** @param {Event} event */
    const oninput = (event) => {
      [text, current] = [inputOf(event).value, 0];
      loaded = load?.() ?? loaded;
    };
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step || !choices?.length) return;
      event.preventDefault();
      current = (current + step + choices.length) % choices.length;
      redraw();
    };
    const buttons = choices?.map(({ text, detail, value }, index) =>
      h(
        "button",
        {
          type: "button",
          ariaLabel: text,
          className: index === current ? "on" : "",
          onclick: () => answer(value),
          ref: (button) => index === current && button.scrollIntoView({ block: "nearest" }),
        },
        h("span", {}, text),
        detail && clipped(detail, "faint"),
      ),
    );
    return {
      body: [
        h("input", { placeholder: "Search", ariaLabel: "Search", oninput, onkeydown }),
        h("div", { className: "choices" }, buttons, choices?.length === 0 && note(emptyText)),
      ],
      // Enter picks from the results for what has been typed, even if they are still on their way.
      submit: () => loaded.then(() => choices?.[current] && answer(choices[current].value)),
    };
  });
}

/**
 * Like `search`, for a list that is loaded once. The closest matches come first.
 * @template T @param {string} title @param {Choice<T>[] | Promise<Choice<T>[]>} all @param {string} [emptyText]
 */
export const choose = (title, all, emptyText) =>
  search(
    title,
    async (typed) => {
      const wanted = typed.trim().toLowerCase();
      const rank = (/** @type {Choice<T>} */ { text }) => {
        const name = text.toLowerCase().replace(/^\w+:/, "");
        return name === wanted ? 0 : name.startsWith(wanted) ? 1 : 2;
      };
      const found = (await all).filter(({ text }) => text.toLowerCase().includes(wanted));
      return wanted ? found.sort((a, b) => rank(a) - rank(b)) : found;
    },
    emptyText,
  );
