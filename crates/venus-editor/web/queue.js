// Carries out the user's actions in the order in which they were made.
//
// Every click, drag and key that changes the level, the selection or the tool is a job in one queue. A job
// starts only when the page shows the results of all earlier ones, and reads the selection and the frame
// only then. So however late an answer comes, no action works on stale state.
import { post } from "./api.js";
import { toast } from "./dom.js";
import { on, refresh, report, state } from "./store.js";

/** @type {Promise<unknown>} */
let last = Promise.resolve();
/** @type {(() => unknown) | null} */
let lastJob = null;
let pending = 0;
let hasEditedInPlay = false;
/** The level that was open when the running job started. */
let level = state.level;

/** Queues a job. Its error is shown. @param {() => unknown} job */
export function act(job) {
  lastJob = job;
  document.body.ariaBusy = String(++pending > 0);
  last = last.then(async () => {
    level = state.level;
    if (lastJob === job) lastJob = null;
    try {
      await job();
    } catch (error) {
      report(error);
    }
    document.body.ariaBusy = String(--pending > 0);
  });
  return last;
}

/** Returns whether a job is the last, and hasn't started, so that it can take on more work. @param {() => unknown} job */
export const isWaiting = (job) => lastJob === job;
export const isBusy = () => pending > 0;

/**
 * Sends a request from a job, and resolves once the page shows its result. The server refuses it if another
 * tab has opened a level since the job started.
 * @param {string} path @param {unknown} [body]
 */
export async function command(path, body) {
  try {
    return await post(path, body, { "if-match": `"${level}"` });
  } finally {
    await refresh();
  }
}

/**
 * Sends the commands as one undo step, and returns the entities that they spawned.
 * @param {string} label @param {Command[]} commands @param {string} [merge] Edits in a row with this text are one step.
 * @returns {Promise<Id[]>}
 */
export async function edit(label, commands, merge) {
  const { hidden, locked, hidden_maps, locked_maps } = state.settings.closed;
  const closed = { closed: [...hidden, ...locked], closed_ids: [...hidden_maps, ...locked_maps] };
  const { ids, broken } = await command("edit", { label, commands, merge, ...closed });
  if (state.mode === "playing") hasEditedInPlay = true;
  if (broken.length)
    toast(
      `A reference is now broken in ${broken.slice(0, 3).join(", ")}${broken.length > 3 ? `, and ${broken.length - 3} more` : ""}.`,
    );
  return ids;
}

/** Returns a text for `merge` that no other gesture has. */
export const newMerge = () => String(Math.random());

on(["running"], () => {
  if (hasEditedInPlay && state.mode === "editing")
    toast("The edits that were made during play have been discarded.", "news");
  hasEditedInPlay &&= state.mode === "playing";
});
