/** Requests. Each gives the answer's JSON, or throws an Error whose message is for people. */

const PATIENCE_MS = 8000;

/** @param {string} path */
export const get = (path) => request(path, {});

/** @param {string} path @param {unknown} [body] */
export const post = (path, body = {}) =>
  request(path, {
    method: "POST",
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
  });

/** @param {unknown} error */
export const explain = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {string} path
 * @param {RequestInit} options
 * @returns {Promise<any>}
 */
async function request(path, options) {
  const patience = new AbortController();
  setTimeout(() => patience.abort(), PATIENCE_MS);
  const response = await fetch(path, { ...options, signal: patience.signal }).catch(() => {
    throw new Error("The table did not answer.");
  });
  const body = await response.json().catch(() => ({}));
  if (response.ok) return body;
  const { status } = response;
  throw Object.assign(new Error(body.refused ?? body.error ?? `The table answered ${status}.`), { status });
}
