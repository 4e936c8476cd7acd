// Each competitor's price over time, beside the user's own.

import { get } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { useLoad } from "../../lib/loading.js";
import { setView } from "../../lib/router.js";
import { useSiteNames } from "../../lib/site-names.js";
import { dotted } from "../../lib/words.js";
import { Chart } from "../../parts/chart.js";
import { Card, Empty } from "../../parts/layout.js";

const COLOURS = 8;

// `factors` turn each currency into the product's. A point in any other leaves a gap.
function pointsOf({ points }, factors) {
  return points.map(({ at, price, currency }) => {
    const factor = price != null && factors.get(currency);
    return [Date.parse(at), factor ? Number((price * factor).toFixed(factor === 1 ? 6 : 2)) : null];
  });
}

function factorsOf(product, one) {
  const factors = new Map([[product.currency, 1]]);
  return one.price ? factors.set(one.shop_currency, one.price / one.shop_price) : factors;
}

function ownLines(product, history, others) {
  const known = pointsOf(history, new Map([[null, 1], [product.currency, 1]]));
  const points = [...known, [Date.now(), product.price && Number(product.price)]];
  const [start, [since, price]] = [Math.min(...others.map((line) => line.points[0]?.[0] ?? Infinity)), points[0]];
  const earlier = { colour: "text", isDashed: true, points: [[start, price], [since, null]] };
  return [{ label: "You", colour: "text", isMain: true, points }, ...(start < since ? [earlier] : [])];
}

export function ProductChart({ product, showsAll }) {
  const shown = product.competitors.slice(0, showsAll ? Infinity : COLOURS);
  const nameOf = useSiteNames(shown.map((one) => one.site));

  async function load({ signal }) {
    const history = async ({ site, offer_id }) =>
      [offer_id, await get(["offers", site, offer_id, "prices"], {}, { signal })];
    const own = get(["catalog", "prices"], { id: product.id }, { signal });
    const [mine, ...theirs] = await Promise.all([own, ...shown.map(history)]);
    return { mine, theirs: new Map(theirs) };
  }

  const { data } = useLoad(load, [product.price, shown.map((one) => [one.offer_id, one.fetched_at])]);
  const others = shown.filter((one) => data?.theirs.has(one.offer_id)).map((one, index) => ({
    label: dotted(nameOf(one.site), one.market, one.seller),
    colour: `series-${index % COLOURS}`,
    isDashed: Boolean(one.left_out),
    points: pointsOf(data.theirs.get(one.offer_id), factorsOf(product, one)),
  }));
  const lines = data ? [...ownLines(product, data.mine, others), ...others] : [];
  const more = shown.length < product.competitors.length && html`
    <button onClick=${() => setView({ chart: "all" })}>Chart all ${product.competitors.length} offers</button>`;
  return html`
    <${Card} title="Prices over time" tools=${more}>
      ${lines.some((line) => line.points.some(([, price]) => price != null))
        ? html`<${Chart} label="Your price and the competitors'" lines=${lines} currency=${product.currency} />`
        : html`<${Empty}>${data ? "There is no price to chart yet." : "Loading…"}<//>`}
      ${lines.some((line) => line.isDashed) && html`
        <p class="footnote">Dashed: an offer that is left out, or your first known price, carried back.</p>`}
    <//>`;
}
