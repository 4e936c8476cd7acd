// Calls the API, with the token that this browser was given.

import { queryOf } from "./router.js";
import { Shared } from "./shared.js";

export const refusedTokens = new Shared(0);

export class Refusal extends Error {
  constructor(status, body) {
    super(body.message ?? `The server answered with the status ${status}.`);
    Object.assign(this, { status, body, field: body.field });
  }
}

async function call(path, query, { token = localStorage.getItem("token"), ...options }) {
  const url = `api/${path.map(encodeURIComponent).join("/")}?${queryOf(query)}`;
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const answer = await fetch(url, { ...options, headers }).catch((error) => {
    throw options.signal?.aborted ? error : new Error("The server does not answer. Check that evercrawl is running.");
  });
  if (answer.ok) return answer;
  if (answer.status === 401 && token === localStorage.getItem("token")) refusedTokens.set(refusedTokens.value + 1);
  throw new Refusal(answer.status, await answer.json().catch(() => ({})));
}

export const get = async (path, query = {}, options = {}) => (await call(path, query, options)).json();

// A file goes as it is, and any other body as JSON.
export async function send(method, path, query = {}, body = undefined) {
  return (await call(path, query, { method, body: body instanceof Blob ? body : JSON.stringify(body) })).json();
}

// Some bad rows make an answer a refusal, though it still tells what became of each row.
export const withBadRows = (sending) =>
  sending.catch((error) => (error.body?.entries || error.body?.faults ? error.body : Promise.reject(error)));

// Sends one seed or command, and gives what became of it.
export async function sendSeed(entry, query) {
  const [result] = (await withBadRows(send("POST", ["seeds"], query, [entry]))).entries;
  if (result.result === "invalid") throw new Refusal(422, result);
  return result;
}

// A plain link could not carry the token.
export async function download(path, query, format) {
  const answer = await call(path, { ...query, format }, {});
  const name = answer.headers.get("content-disposition")?.match(/filename="?([^";]+)/)?.[1];
  const url = URL.createObjectURL(await answer.blob());
  Object.assign(document.createElement("a"), { href: url, download: name ?? `${path.at(-1)}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
