// Asks before something that cannot be taken back.

import { isRepeatClick } from "../lib/actions.js";
import { html, useLayoutEffect, useRef } from "../lib/html.js";
import { Shared } from "../lib/shared.js";

const question = new Shared(null);

export const ask = (title, text, yes) => new Promise((resolve) => question.set({ title, text, yes, resolve }));

export function Question() {
  const [asked, dialog] = [question.use(), useRef()];
  useLayoutEffect(() => void dialog.current?.showModal(), [asked]);
  useLayoutEffect(() => {
    const leave = () => dialog.current?.close(); // the question is about the page that was open
    addEventListener("hashchange", leave);
    return () => removeEventListener("hashchange", leave);
  }, []);
  if (!asked) return null;

  function close() {
    asked.resolve(dialog.current.returnValue === "yes");
    question.set(null);
  }

  return html`
    <dialog ref=${dialog} aria-labelledby="question" onClose=${close}>
      <form method="dialog" class="stack" onClick=${(event) => isRepeatClick(event) && event.preventDefault()}>
        <h2 id="question">${asked.title}</h2>
        <p class="soft">${asked.text}</p>
        <div class="inline end"><button>Cancel</button><button class="danger" value="yes">${asked.yes}</button></div>
      </form>
    </dialog>`;
}
