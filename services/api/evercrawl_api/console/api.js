// Calls the API, with the token that this tab was given.

export class Refusal extends Error {
  constructor(status, body) {
    super(body.message);
    Object.assign(this, { status, body });
  }
}

export function useToken(token) {
  sessionStorage.setItem("token", token);
}

export const hasToken = () => Boolean(sessionStorage.getItem("token"));

async function call(path, query, options = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  const headers = hasToken() ? { authorization: `Bearer ${sessionStorage.getItem("token")}` } : {};
  const url = `api/${path.map(encodeURIComponent).join("/")}?${new URLSearchParams(given)}`;
  const answer = await fetch(url, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (answer.ok) return answer;
  throw new Refusal(answer.status, await answer.json().catch(() => ({ message: `HTTP ${answer.status}` })));
}

export const get = async (path, query = {}) => (await call(path, query)).json();
export const getText = async (path, query = {}) => (await call(path, query)).text();
export const sendSeed = async (entry) => (await call(["seeds"], {}, { method: "POST", body: JSON.stringify([entry]) })).json();
