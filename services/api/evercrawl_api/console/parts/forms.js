// A form shows the API's refusal at the field that it names.

import { isRepeatClick, useAction } from "../lib/actions.js";
import { createContext, html, useContext, useId, useLayoutEffect, useRef, useState } from "../lib/html.js";
import { Icon } from "./icons.js";

const FormState = createContext({});

// `changes` holds only what the user touched, and `bind` gives a control its name, value and listener.
export function useDraft(initial) {
  const [changes, setChanges] = useState({});
  const values = { ...initial, ...changes };
  const set = (name, value) => setChanges((old) => ({ ...old, [name]: value }));
  const bind = (name) => ({ name, value: values[name], onValue: (value) => set(name, value) });
  return { values, changes, set, bind };
}

export function Form({ onSubmit, children, class: classes = "padded stack" }) {
  const [form, [problem, setProblem]] = [useRef(), useState(null)];
  const controlOf = ({ field }) => field && form.current?.querySelector(`[name="${CSS.escape(field)}"]`);
  const [run, isBusy] = useAction(async () => {
    setProblem(null);
    try {
      await onSubmit();
    } catch (error) {
      if (!controlOf(error)) throw error;
      setProblem(error);
    }
  });
  useLayoutEffect(() => {
    const control = problem && controlOf(problem);
    control?.closest("details")?.setAttribute("open", "");
    control?.focus();
    control?.scrollIntoView({ block: "center" });
  }, [problem]);

  function submit(event) {
    event.preventDefault();
    run();
  }

  return html`
    <form ref=${form} class=${classes} onSubmit=${submit}>
      <${FormState.Provider} value=${{ problem, isBusy }}>${children}<//>
    </form>`;
}

export function Submit({ children, isPrimary = true }) {
  const { isBusy } = useContext(FormState);
  return html`
    <button class=${isPrimary ? "primary" : null} aria-disabled=${String(isBusy)}
      onClick=${(event) => isRepeatClick(event) && event.preventDefault()}>${children}</button>`;
}

export function Problem({ name, label, id }) {
  const { problem } = useContext(FormState);
  if (!problem || problem.field !== name) return null;
  return html`<p class="problem" id=${id} role="alert">${problem.message.replace(`${name}:`, () => `${label}:`)}</p>`;
}

// With `rows` it is a text area, and with `choices`, which are pairs of a value and its label, a menu.
export function Field({ label, hint, choices, onValue, children, ...control }) {
  const [id, { problem }] = [useId(), useContext(FormState)];
  const tag = choices ? "select" : control.rows ? "textarea" : "input";
  return html`
    <div class="field">
      <label for=${id}>${label}</label>
      <${tag} id=${id} autocomplete="off" spellcheck=${false} aria-describedby="${id}-hint ${id}-problem"
        aria-invalid=${problem && problem.field === control.name ? "true" : null}
        onInput=${(event) => onValue(event.target.value)} ...${control}>
        ${choices?.map(([value, text]) => html`<option value=${value}>${text}</option>`)}
      <//>
      <${Problem} name=${control.name} label=${label} id="${id}-problem" />
      ${hint && html`<small id="${id}-hint">${hint}</small>`}
      ${children}
    </div>`;
}

export const Check = ({ label, name, value, onValue }) => html`
  <label class="check">
    <input type="checkbox" name=${name} checked=${value} onChange=${(event) => onValue(event.target.checked)} />
    <span>${label}</span>
  </label>`;

export const Group = ({ title, about, children }) => html`
  <fieldset class="group">
    <legend>${title}</legend>
    <div class="stack">${about && html`<p class="soft">${about}</p>`}${children}</div>
  </fieldset>`;

// The control covers its whole box, so a file can be dropped anywhere on it.
export function FilePicker({ label, hint, file, onFile }) {
  async function choose({ target }) {
    const [chosen] = target.files;
    // A copy stays readable while the user mends the file, and an emptied control takes the same file again.
    if (chosen) onFile(new File([await chosen.arrayBuffer()], chosen.name));
    target.value = "";
  }

  return html`
    <div class="file-picker">
      <input type="file" aria-label=${label} onChange=${choose} />
      <${Icon} name="upload" />
      <strong>${file?.name ?? label}</strong>
      <small>${file ? "Choose or drop another to replace it" : hint}</small>
    </div>`;
}
