// Requests to the editor's server.

const headers = { authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` };

export class ApiError extends Error {
  /** @param {string} message @param {string | null} conflict */
  constructor(message, conflict) {
    super(message);
    this.conflict = conflict;
  }
}

/** @param {string} path @param {Record<string, unknown>} query @param {RequestInit} [init] */
export async function request(path, query, init) {
  const search = new URLSearchParams(Object.entries(query).map(([key, value]) => [key, String(value)]));
  const response = await fetch(`api/${path}?${search}`, { headers, ...init });
  if (response.ok) return response;
  const { error, conflict } = await response.json().catch(() => ({ error: response.statusText }));
  throw new ApiError(error, conflict);
}

/** @param {string} path @param {Record<string, unknown>} [query] */
export const get = async (path, query = {}) => (await request(path, query)).json();

/** @type {Promise<unknown>} */
let last = Promise.resolve();

/**
 * Sends POST requests one after another, so that an undo can't overtake its edit.
 * @param {string} path
 * @param {unknown} [body]
 */
export function post(path, body = {}) {
  const response = last.then(async () =>
    (await request(path, {}, { method: "POST", body: JSON.stringify(body) })).json(),
  );
  last = response.catch(() => {});
  return response;
}
