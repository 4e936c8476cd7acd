// A product file is first read without storing anything, so that the user sees what it would do.

import { send, withBadRows } from "../../lib/api.js";
import { html, useState } from "../../lib/html.js";
import { useLoad } from "../../lib/loading.js";
import { tell } from "../../lib/messages.js";
import { count, counted, sentence, words } from "../../lib/words.js";
import { Action } from "../../parts/buttons.js";
import { useTyping } from "../../parts/filters.js";
import { Check, Field, FilePicker } from "../../parts/forms.js";
import { Notice } from "../../parts/layout.js";

const COUNTS = ["added", "changed", "unchanged", "removed"];
const MOST_FAULTS = 100;

function Preview({ plan }) {
  const figure = (name) => html`<div><dt>${words(name)}</dt><dd>${count(plan[name])}</dd></div>`;
  return html`
    <dl class="figures" aria-label="What the file would do">${COUNTS.map(figure)}</dl>
    ${plan.notes.map((note) => html`<${Notice}>${sentence(note)}<//>`)}
    ${plan.invalid > 0 && html`
      <${Notice} tone="bad">
        <strong>${counted(plan.invalid, "bad row is", "bad rows are")} left out</strong>
        <ul class="faults" tabindex="0" aria-label="Bad rows">
          ${plan.faults.slice(0, MOST_FAULTS).map((fault) => html`<li>${fault}</li>`)}
          ${plan.invalid > MOST_FAULTS && html`<li>And ${count(plan.invalid - MOST_FAULTS)} more.</li>`}
        </ul>
      <//>`}`;
}

function ChosenFile({ file, onDone }) {
  const [[currency, setCurrency], [replace, setReplace]] = [useState(""), useState(false)];
  const [typed, type] = useTyping(currency, setCurrency);
  const query = { name: file.name, currency, replace };
  const upload = (more) => withBadRows(send("POST", ["catalog", "file"], { ...query, ...more }, file));
  const load = ({ isFirst, old }) => (isFirst ? upload({ dry_run: true }) : old); // a large file is not sent again
  const { data: plan, error, isLoading } = useLoad(load, [query]);

  async function apply() {
    const done = await upload();
    tell(`The catalogue is updated: ${COUNTS.map((name) => `${count(done[name])} ${name}`).join(", ")}.`);
    onDone();
  }

  const isReady = plan && !isLoading && typed.trim() === currency && COUNTS.some((name) => plan[name]);
  return html`
    <${Field} label="Currency" name="currency" value=${typed} onValue=${type} maxlength="3" placeholder="Such as EUR"
      hint="Only for prices that name none." />
    <${Check} label="Remove the products that this file does not have" value=${replace} onValue=${setReplace} />
    ${error && html`<${Notice} tone="bad">${sentence(error.message)}<//>`}
    ${plan ? html`<${Preview} plan=${plan} />` : isLoading && html`<p class="soft">Reading the file…</p>`}
    <div class="inline">
      <${Action} class="primary" disabled=${!isReady} onClick=${apply}>Apply the file<//>
      <button onClick=${onDone}>Cancel</button>
      <span class="soft">Nothing is stored until you apply it.</span>
    </div>`;
}

export function Upload() {
  const [file, setFile] = useState(null);
  return html`
    <div class="padded stack">
      <${FilePicker} label="Choose a product file" file=${file} onFile=${setFile}
        hint="CSV or xlsx with the columns id, name and price. A barcode, or a brand and an MPN, match best." />
      ${file && html`<${ChosenFile} key=${file} file=${file} onDone=${() => setFile(null)} />`}
    </div>`;
}
