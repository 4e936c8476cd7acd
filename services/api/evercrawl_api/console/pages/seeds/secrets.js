// Cookies or headers. The API never gives a value back, so a stored one stays unless it is retyped.

import { html } from "../../lib/html.js";
import { capital } from "../../lib/words.js";
import { Problem } from "../../parts/forms.js";
import { Icon } from "../../parts/icons.js";

export function Secrets({ noun, name, value: pairs, onValue }) {
  const title = `${capital(noun)}s`;
  const line = (pair, index) => {
    const edit = (part) => (event) => onValue(pairs.with(index, { ...pair, [part]: event.target.value }));
    const called = `${noun} ${pair.isStored ? pair.name : index + 1}`;
    return html`
      <div class="in-a-row">
        <input aria-label="Name of ${called}" placeholder="Name" value=${pair.name} readonly=${pair.isStored}
          autocomplete="off" spellcheck=${false} onInput=${edit("name")} />
        <input aria-label="Value of ${called}" placeholder=${pair.isStored ? "Kept unless you retype it" : "Value"}
          value=${pair.value} autocomplete="off" spellcheck=${false} onInput=${edit("value")} />
        <button type="button" class="quiet" aria-label="Remove ${called}"
          onClick=${() => onValue(pairs.toSpliced(index, 1))}><${Icon} name="close" /></button>
      </div>`;
  };
  return html`
    <div class="field" role="group" aria-label=${title}>
      <strong>${title}</strong>
      ${pairs.map(line)}
      <${Problem} name=${name} label=${title} />
      <div>
        <button type="button" class="small" name=${name} onClick=${() => onValue([...pairs, { name: "", value: "" }])}>
          <${Icon} name="add" />Add a ${noun}
        </button>
      </div>
    </div>`;
}
