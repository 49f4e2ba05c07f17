// Keeps runs of asynchronous work from overlapping.

/**
 * Wraps `work` so that its runs never overlap. Calls during a run share one more run afterwards.
 * A call waits only for its own run, so steady polling of a slow server can't hold it up for good.
 * @param {() => unknown} work
 */
export function oneAtATime(work) {
  /** @type {Promise<unknown> | null} */
  let running = null;
  /** @type {Promise<unknown> | null} */
  let queued = null;
  /** @returns {Promise<unknown>} */
  function run() {
    queued = null;
    return (running = Promise.resolve()
      .then(work)
      .finally(() => (running = null)));
  }
  return () => queued ?? (running ? (queued = running.then(run, run)) : run());
}
