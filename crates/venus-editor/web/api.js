// Requests to the editor's server.

const authorization = `Bearer ${new URLSearchParams(location.search).get("token")}`;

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
  const response = await fetch(`api/${path}?${search}`, {
    ...init,
    headers: { authorization, ...init?.headers },
  });
  if (response.ok) return response;
  const { error, conflict } = await response.json().catch(() => ({ error: response.statusText }));
  throw new ApiError(error, conflict);
}

/** @param {string} path @param {Record<string, unknown>} [query] */
export const get = async (path, query = {}) => (await request(path, query)).json();

/** @param {string} path @param {unknown} [body] @param {Record<string, string>} [headers] */
export const post = async (path, body = {}, headers = {}) =>
  (await request(path, {}, { method: "POST", body: JSON.stringify(body), headers })).json();
