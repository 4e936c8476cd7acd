import { amountsOn } from "../lib/amounts.js";
import { get, send } from "../lib/api.js";
import { html, useMemo, useState } from "../lib/html.js";
import { useGet, useLoad } from "../lib/loading.js";
import { priceOf } from "../lib/money.js";
import { href, setView } from "../lib/router.js";
import { dotted, sentence, variant } from "../lib/words.js";
import { Action } from "../parts/buttons.js";
import { Field, Form, Submit } from "../parts/forms.js";
import { Card, Heading, Notice, Pending } from "../parts/layout.js";
import { Source, useSource } from "../parts/source.js";
import { Table } from "../parts/table.js";
import { OutsideLink, Price } from "../parts/values.js";
import { Correction } from "./offer/correction.js";

const MOST_OFFERS = 10;
const READ = [
  { title: "With this rule", cell: (one) => html`${one.name}<small>${dotted(variant(one), one.sku)}</small>` },
  { title: "Price", kind: "number", cell: (one) => html`<strong><${Price} of=${one} /></strong>` },
];

function Result({ trial: { data, error, isLoading } }) {
  if (isLoading) return html`<p class="soft">Reading the page…</p>`;
  if (error) return html`<${Notice} tone="bad">${sentence(error.message.replace(/^rule:/, "The rule"))}<//>`;
  if (!data) return null;
  const message = data.message ?? (data.is_matched ? null : "The rule finds no price on this page.");
  return html`
    ${message && html`<${Notice} tone="warn">${sentence(message)}<//>`}
    ${data.is_matched && html`
      <div class="card"><${Table} columns=${READ} rows=${data.offers.slice(0, MOST_OFFERS)} /></div>`}`;
}

function Trial({ source, rule, trial }) {
  const [typed, setTyped] = useState(rule);
  const amounts = useMemo(() => (source ? amountsOn(source.text) : []), [source?.text]);

  function tryRule(text) {
    setTyped(text);
    setView({ rule: text.trim() });
  }

  const amount = (one) => html`
    <button type="button" class="chip" aria-pressed=${String(one.rule === rule)} onClick=${() => tryRule(one.rule)}>
      ${one.text}
    </button>`;
  return html`
    <${Form} onSubmit=${() => tryRule(typed)}>
      ${amounts.length > 0 && html`
        <div role="group" aria-labelledby="amounts" class="field">
          <strong id="amounts">Which of the page's amounts is the price?</strong>
          <div class="inline">${amounts.map(amount)}</div>
        </div>`}
      <${Field} label="Rule" name="selector" required maxlength="1000" placeholder="#buy .amount" value=${typed}
        onValue=${setTyped} hint="A CSS selector or an XPath. Trying it stores nothing." />
      <div><${Submit} isPrimary=${false}>Try the rule<//></div>
      <div class="stack tight" aria-live="polite"><${Result} trial=${trial} /></div>
    <//>`;
}

function Fix({ offer, view: { rule = "", saved, job } }) {
  const [path, query] = [["offers", offer.site, offer.offer_id], { field: "price", rule }];
  const source = useSource(offer);
  const load = ({ signal, isFirst, old }) => (isFirst ? rule && get([...path, "trial"], query, { signal }) : old);
  const trial = useLoad(load, [rule]);
  const isSaved = Boolean(saved) && saved === rule;

  async function save() {
    await send("PUT", [...path, "rule"], query);
    setView({ saved: rule, job: null });
  }

  const canSave = !trial.isLoading && trial.data?.is_matched && trial.data.seed_id;
  return html`
    <${Heading} title="Fix a wrong price" up=${[href(["offer", ...path.slice(1)]), offer.name ?? "The offer"]}
      about=${html`The stored price is <strong>${priceOf(offer)}</strong>, from <${OutsideLink} url=${offer.url} />`} />
    <div class="columns">
      <div class="stack">
        <${Card} title="1. Try a rule"><${Trial} source=${source.data} rule=${rule} trial=${trial} /><//>
        <${Card} title="2. Save it">
          <div class="padded stack">
            <p class="soft">The shop's runs then read every product's price with it.</p>
            <div class="inline">
              <${Action} class="primary" disabled=${!canSave} onClick=${save}>Save the rule<//>
              <span role="status" class="toned good">${isSaved && "The rule is saved."}</span>
            </div>
          </div>
        <//>
        <${Card} title="3. Correct the history"><${Correction} site=${offer.site} job=${job} isDue=${isSaved} /><//>
      </div>
      <${Card} title="The page as it was fetched"><${Source} source=${source} /><//>
    </div>`;
}

export function FixPage({ parts: [site, id], view }) {
  const { data: offer, error } = useGet(["offers", site, id], {}, { every: 3 });
  return offer ? html`<${Fix} offer=${offer} view=${view} />` : html`<${Pending} error=${error} />`;
}
