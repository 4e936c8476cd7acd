// What the console has to say. Good news fades, and a failure stays until it is dismissed.

import { Shared } from "./shared.js";
import { sentence } from "./words.js";

const FADE_MILLISECONDS = 6000;
const MOST_SHOWN = 3;

export const messages = new Shared([]);
export const dismiss = (message) => messages.set(messages.value.filter((one) => one !== message));

function add(message) {
  const others = messages.value.filter((one) => one.isFailure && one.text !== message.text);
  messages.set([...others.slice(-MOST_SHOWN + Number(message.isFailure)), message]);
  return message;
}

export function tell(text) {
  setTimeout(dismiss, FADE_MILLISECONDS, add({ text, isFailure: false }));
}

export function complain(error) {
  if (error.status !== 401) add({ text: sentence(error.message), isFailure: true }); // that one asks for the token
}
