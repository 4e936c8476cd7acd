import { html } from "../lib/html.js";
import { dismiss, messages } from "../lib/messages.js";
import { Icon } from "./icons.js";

export function Messages() {
  const show = (message) => html`
    <div key=${message.text} class="message ${message.isFailure ? "bad" : "good"}"
      role=${message.isFailure ? "alert" : "status"}>
      <p>${message.text}</p>
      <button class="quiet" aria-label="Dismiss" onClick=${() => dismiss(message)}><${Icon} name="close" /></button>
    </div>`;
  return html`<div class="messages" aria-live="polite">${messages.use().map(show)}</div>`;
}
