// New, Open, Save and recovery. They ask wherever something could be lost.
import { ApiError, get } from "./api.js";
import { frameSelection } from "./camera.js";
import { ask, choose, prompt, question } from "./dialogs.js";
import { act, command, isBusy } from "./queue.js";
import { setView, state } from "./store.js";

/** @type {Record<string, [title: string, verb: string]>} */
const CONFLICTS = {
  unsaved: ["Unsaved changes", "Discard them"],
  exists: ["That name is taken", "Replace it"],
  changed: ["The file has changed", "Overwrite it"],
  rewrite: ["Comments and layout will be lost", "Rewrite it"],
  played: ["This is the played world", "Overwrite the level"],
};
const SAVE_AS = "Save as…";

/**
 * Sends a request, and asks the user about each conflict. Returns whether it was carried out.
 * @param {string} path @param {object} body @param {string[]} [force] @returns {Promise<boolean>}
 */
async function sendWithConfirmation(path, body, force = []) {
  try {
    await command(path, { ...body, force });
    return true;
  } catch (error) {
    if (!(error instanceof ApiError && error.conflict)) throw error;
    const [title, verb] = CONFLICTS[error.conflict];
    const text = `${error.message.replace(/^(can't open .*?: )?the /, "The ")}.`;
    const answer = await question(ask(title, text, verb, ...(path === "save" ? [SAVE_AS] : [])));
    if (answer === SAVE_AS) return saveUnder(await askForName());
    return answer !== null && sendWithConfirmation(path, body, [...force, error.conflict]);
  }
}

/** @param {string} path @param {object} body */
const replaceLevel = (path, body) =>
  act(async () => {
    const text = `The running game would be replaced, with all its progress${state.unsaved ? " and your unsaved changes" : ""}.`;
    if (state.played && !(await question(ask("Leave the running game?", text, "Replace it")))) return;
    if (!(await sendWithConfirmation(path, body, state.played ? ["unsaved"] : []))) return;
    await setView({ selection: [], map: null });
    await frameSelection();
  });

/** @returns {Promise<Listing>} */
const listing = () => get("levels");

export async function create() {
  const choices = listing().then(({ templates }) => [
    { text: "An empty level", value: {} },
    ...templates.map((template) => ({ text: `From ${template}`, value: { template } })),
  ]);
  const body = await choose("New level", choices);
  if (body) await replaceLevel("new", body);
}

/** @param {Recovered} recovered */
async function offer({ file, name, time }) {
  const when = time === null ? "" : ` on ${new Date(time * 1000).toLocaleString()}`;
  const text = `The editor ended with unsaved changes to ${name ?? "a new level"}${when}. If you cancel, they stay listed under Open.`;
  const answer = await ask("Recover unsaved work?", text, "Delete them", "Recover them");
  if (answer === "Recover them") await replaceLevel("recover", { name: file });
  else if (answer) await act(() => command("discard", { name: file }));
}

/** Offers the latest work that an earlier run has left, unless this one has begun. */
export async function offerRecovery() {
  const [latest] = state.revision === 0 || state.played ? (await listing()).recovered : [];
  if (latest) await offer(latest);
}

export async function open() {
  /** @type {Promise<Choice<() => unknown>[]>} */
  const choices = listing().then(({ levels, recordings, recovered }) => [
    ...levels.map((name) => ({ text: name, value: () => replaceLevel("open", { name }) })),
    ...recordings.map((name) => ({
      text: name,
      detail: "a recording",
      value: () => act(() => command("replay", { name })),
    })),
    ...recovered.map((work) => ({
      text: `Unsaved work on ${work.name ?? "a new level"}`,
      detail: "from an earlier run",
      value: () => offer(work),
    })),
  ]);
  await (
    await choose("Open a level", choices, "The folder has no such level.")
  )?.();
}

const askForName = () => prompt("Save as", state.file.name ?? "level", "Save");

/** @param {string | null} name */
const saveUnder = async (name) =>
  name !== null && sendWithConfirmation("save", { name: name.endsWith(".json") ? name : `${name}.json` });

export async function saveAs() {
  const name = await askForName();
  await act(() => saveUnder(name));
}

// The name is always sent, so that an answer to a question can't apply to a file that another tab has picked.
export const save = () =>
  state.file.name || isBusy()
    ? act(async () => saveUnder(state.file.name ?? (await question(askForName()))))
    : saveAs();
