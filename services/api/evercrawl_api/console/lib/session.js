// Who may do what. The token is kept for the whole browser, so that a new tab does not ask again.

import { get, refusedTokens } from "./api.js";
import { complain } from "./messages.js";
import { Shared } from "./shared.js";

const RETRY_MILLISECONDS = 3000;
const CLOSED = { isOpen: false };

export const session = new Shared(null);
export const mayWrite = () => Boolean(session.value?.mayWrite);

const open = (answer) => session.set({ isOpen: true, hasToken: answer.has_token, mayWrite: answer.may_write });

export async function openSession({ isRetry = false } = {}) {
  try {
    open(await get(["session"]));
  } catch (error) {
    if (error.status === 401) return;
    if (!isRetry) complain(error);
    setTimeout(openSession, RETRY_MILLISECONDS, { isRetry: true });
  }
}

export async function signIn(token) {
  const answer = await get(["session"], {}, { token });
  localStorage.setItem("token", token);
  open(answer);
}

export function signOut() {
  localStorage.removeItem("token");
  session.set(CLOSED);
}

refusedTokens.listen(() => session.set(CLOSED));
addEventListener("storage", () => openSession());
