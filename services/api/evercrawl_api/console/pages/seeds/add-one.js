import { Refusal, sendSeed } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { go } from "../../lib/router.js";
import { Field, Form, Group, Submit } from "../../parts/forms.js";
import { Notice } from "../../parts/layout.js";
import { Basics, Schedule, Settings } from "./fields.js";
import { entryOf } from "./settings.js";

// A one-line field turns pasted line breaks into spaces, or drops them. An address within a query is no second one.
function addressesIn(text) {
  const parts = text.split(/[\s,;|]+(?=https?:\/\/)|[,;|]?\s+(?=[^\s/]+\.[^\s/])|(?<![=/])(?=https?:\/\/)/i);
  return parts.map((part) => part.trim()).filter(Boolean);
}

export function AddOne({ draft: { values, bind }, onSeveral }) {
  const addresses = addressesIn(values.url);

  async function add() {
    if (addresses.length > 1) {
      throw new Refusal(422, { field: "url", message: "url: takes only one. Choose below what these are." });
    }
    const { result, field, site, id, message } = await sendSeed(entryOf({}, values), { only_new: true });
    if (result === "exists" && field === "id") throw new Refusal(409, { field, message });
    if (result === "exists") go(["edit", id], { exists: 1 });
    else go(["shop", site, id]);
  }

  const choices = html`
    <div class="inline">
      <button type="button" onClick=${() => onSeveral("watch", addresses)}>Watch only these pages</button>
      <button type="button" onClick=${() => onSeveral("shops", addresses)}>Add each as a shop</button>
    </div>`;
  return html`
    <${Form} class="card" onSubmit=${add}>
      <${Basics} bind=${bind}>
        ${addresses.length > 1 && html`
          <${Notice} tone="warn" action=${choices}>These are ${addresses.length} addresses.<//>`}
      <//>
      <${Schedule} bind=${bind} />
      <details>
        <summary>More settings</summary>
        <${Settings} bind=${bind} />
        <${Group} title="Id">
          <${Field} label="Id" placeholder="From the address" ...${bind("id")}
            hint="Give one to watch an address a second time, such as in another market." />
        <//>
      </details>
      <div class="form-end"><${Submit}>Add and run now<//></div>
    <//>`;
}
