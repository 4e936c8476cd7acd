// What each run saw of an offer, as charts and as a table of its steps.

import { html } from "../../lib/html.js";
import { href, setView } from "../../lib/router.js";
import { clock } from "../../lib/times.js";
import { Download } from "../../parts/buttons.js";
import { Chart } from "../../parts/chart.js";
import { Card, Empty } from "../../parts/layout.js";
import { Table } from "../../parts/table.js";
import { Badge, Movement, Price } from "../../parts/values.js";

const STEPS_AT_ONCE = 10;

const currenciesOf = (points) => [...new Set(points.filter((one) => one.price != null).map((one) => one.currency))];

// A currency that merely became known is no other currency.
export function pointsOf(points, offer) {
  const known = currenciesOf(points).filter(Boolean);
  const currencyOf = (point) => point.currency ?? (known.length === 1 ? known[0] : null);
  return points.map((point) => ({ ...point, currency: currencyOf(point), currency_symbol: offer.currency_symbol }));
}

const priceIn = (currency, one) => (one.price != null && one.currency === currency ? Number(one.price) : null);

// Each currency has a chart of its own, with a gap where the price was in another.
export function Charts({ points }) {
  const currencies = currenciesOf(points);
  const lineIn = (currency) => ({
    label: currencies.length > 1 ? `Price in ${currency ?? "an unknown currency"}` : "Price",
    colour: "accent",
    isMain: true,
    points: points.map((one) => [Date.parse(one.at), priceIn(currency, one)]),
  });
  const chart = (currency) => html`
    <${Chart} key=${currency} label="${lineIn(currency).label} over time" lines=${[lineIn(currency)]}
      currency=${currency} symbol=${points[0].currency_symbol} />`;
  return html`
    <${Card} title="Price history">
      ${currencies.length ? currencies.map(chart) : html`<${Empty}>No run has found a price yet.<//>`}
      ${currencies.length > 0 && (currencies.length > 1 || points.some((one) => one.price == null)) && html`
        <p class="footnote">In a gap it was delisted, showed no price, or had another currency.</p>`}
    <//>`;
}

export function Steps({ offer, points, rows }) {
  const state = (point) => point && [point.price && Number(point.price), point.currency, point.availability].join();
  const steps = points.map((point, index) => ({ ...point, before: points[index - 1] }))
    .filter((step) => state(step) !== state(step.before));
  const shown = rows || STEPS_AT_ONCE;
  const since = ({ at, run_id }) =>
    run_id ? html`<a href=${href(["run", offer.site, run_id])}>${clock(at)}</a>` : clock(at);
  const movement = ({ price, currency, before }) => price && before?.price && before.currency === currency &&
    html`<${Movement} by=${(price / before.price - 1) * 100} />`;
  const columns = [
    { title: "Since", cell: since },
    { title: "Price", kind: "number", cell: (step) => html`<${Price} of=${step} />` },
    { title: "Change", kind: "number", cell: movement },
    { title: "Stock", cell: (step) => html`<${Badge} name=${step.availability} />` },
  ];
  return html`
    <${Card} title="Changes" tools=${html`<${Download} path=${["offers", offer.site, offer.offer_id, "history"]} />`}>
      <${Table} columns=${columns} rows=${steps.slice(-shown).reverse()} keyOf=${(step) => step.at} />
      ${steps.length > shown && html`
        <div class="more"><button onClick=${() => setView({ rows: shown + 50 })}>Show more</button></div>`}
    <//>`;
}
