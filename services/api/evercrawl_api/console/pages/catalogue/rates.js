import { send } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { Action, ForWriters } from "../../parts/buttons.js";
import { Field, Form, Submit, useDraft } from "../../parts/forms.js";
import { Card } from "../../parts/layout.js";

const BLANK = { from: "", rate: "", to: "" };

const save = (pairs) => send("PUT", ["catalog", "rates"], { rates: pairs.map((pair) => pair.join("=")).join(";") });

export function Rates({ rates }) {
  const { values, set, bind } = useDraft(BLANK);
  const without = (...pairs) => Object.entries(rates).filter(([pair]) => !pairs.includes(pair));

  async function add() {
    const [from, to] = [values.from, values.to].map((code) => code.toUpperCase());
    await save([...without(`${from}/${to}`, `${to}/${from}`), [`${from}/${to}`, values.rate.trim()]]);
    for (const name of Object.keys(BLANK)) set(name, "");
  }

  const line = ([pair, rate]) => html`
    <li key=${pair} class="spread">
      <span class="price">1 ${pair.split("/")[0]} = ${rate} ${pair.split("/")[1]}</span>
      <${ForWriters}>
        <${Action} class="small" aria-label="Remove ${pair}" onClick=${() => save(without(pair))}>Remove<//>
      <//>
    </li>`;
  const code = { required: true, maxlength: 3 };
  return html`
    <${Card} title="Exchange rates">
      <div class="padded stack">
        <p class="soft">A price in another currency is left out until it has a rate.</p>
        ${without().length > 0 && html`<ul class="stack tight">${without().map(line)}</ul>`}
        <${ForWriters}>
          <${Form} class="in-a-row" onSubmit=${add}>
            <${Field} label="One" placeholder="USD" ...${code} ...${bind("from")} />
            <${Field} label="Is worth" placeholder="0.92" required inputmode="decimal" ...${bind("rate")} />
            <${Field} label="In" placeholder="EUR" ...${code} ...${bind("to")} />
            <${Submit} isPrimary=${false}>Set<//>
          <//>
        <//>
      </div>
    <//>`;
}
