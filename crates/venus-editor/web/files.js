// The New, Open and Save commands. They ask for confirmation wherever something could be lost.
import { frameSelection } from "./actions.js";
import { ApiError, get } from "./api.js";
import { byId, choose, confirm, prompt } from "./dom.js";
import { command, setView, state } from "./store.js";

/** @type {Record<string, [title: string, verb: string]>} */
const CONFLICTS = {
  unsaved: ["Unsaved changes", "Discard them"],
  exists: ["That name is taken", "Replace it"],
  changed: ["The file has changed", "Overwrite it"],
  rewrite: ["Comments and layout will be lost", "Rewrite it"],
};

/**
 * Sends a request, and asks the user about each conflict. Returns whether it was carried out.
 * @param {string} path
 * @param {object} body
 * @param {string[]} [force]
 * @returns {Promise<boolean>}
 */
async function sendWithConfirmation(path, body, force = []) {
  try {
    await command(path, { ...body, force });
    return true;
  } catch (error) {
    if (!(error instanceof ApiError && error.conflict)) throw error;
    const [title, verb] = CONFLICTS[error.conflict];
    const text = `${error.message.replace(/^(can't open .*?: )?the /, "The ")}.`;
    return (
      Boolean(await confirm(title, text, verb)) &&
      sendWithConfirmation(path, body, [...force, error.conflict])
    );
  }
}

/** @param {string} path @param {object} body */
async function replaceLevel(path, body) {
  if (!(await sendWithConfirmation(path, body))) return;
  setView({ selection: [], map: null, hidden: [], locked: [] });
  await frameSelection(byId("stage"));
}

export async function create() {
  /** @type {string[]} */
  const templates = (await get("levels")).templates;
  /** @type {[string, object][]} */
  const choices = [
    ["An empty level", {}],
    ...templates.map((template) => /** @type {[string, object]} */ ([`From ${template}`, { template }])),
  ];
  const body = templates.length ? await choose("New level", choices, "") : {};
  if (body) await replaceLevel("new", body);
}

export async function open() {
  /** @type {string[]} */
  const levels = (await get("levels")).levels;
  const name = await choose(
    "Open a level",
    levels.map((name) => [name, name]),
    "The folder has no levels yet.",
  );
  if (name) await replaceLevel("open", { name });
}

export async function saveAs() {
  const name = await prompt("Save as", state.file.name ?? "level", "Save");
  if (name) await sendWithConfirmation("save", { name: name.endsWith(".json") ? name : `${name}.json` });
}

export const save = () => (state.file.name ? sendWithConfirmation("save", {}) : saveAs());
