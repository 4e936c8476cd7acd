import { html } from "../lib/html.js";
import { useGet } from "../lib/loading.js";
import { priceOf } from "../lib/money.js";
import { href, setView } from "../lib/router.js";
import { clock } from "../lib/times.js";
import { dotted, variant, words } from "../lib/words.js";
import { ForWriters } from "../parts/buttons.js";
import { Card, Facts, Heading, Notice, Pending, Tile, Tiles } from "../parts/layout.js";
import { Source, useSource } from "../parts/source.js";
import { OutsideLink, SiteName, Stock, When } from "../parts/values.js";
import { Charts, Steps, pointsOf } from "./offer/history.js";

const FLAGS = {
  markup_disagrees: "The page's hidden markup gives another price. The one that buyers see won.",
  stock_disagrees: "The page says sold out, and its markup in stock. The page won.",
  from_price: "This is the low end of a range.",
  without_tax: "The shop gives no price with tax.",
  unexpected_currency: "This is not the currency that the shop's settings expect.",
  rule_missed: "One of the shop's rules found nothing.",
  variants_cut: "Its page has more variants than are read.",
  page_cut: "Its page is so large that a part of it was not read.",
  details_cut: "Some of its specifications or texts are cut.",
  stale: "Its page gave no answer in three runs, so this may no longer be its price.",
  merged: "It was stored twice. Its history goes on in another offer.",
};

const evidenceOf = (offer) => [
  ["Page", html`<${OutsideLink} url=${offer.url} />`],
  ["Fetched", html`<a href=${href(["run", offer.site, offer.run_id])}>${clock(offer.fetched_at)}</a>`],
  ["Read from", offer.price_evidence && html`<code>${offer.price_evidence}</code>`],
  ["Why no price", offer.no_price_reason && words(offer.no_price_reason)],
  ...offer.flags.map((flag) => ["Note", FLAGS[flag] ?? flag]),
  ["Unit price", offer.unit_price && `${priceOf(offer, offer.unit_price.price)} per ${offer.unit_price.unit}`],
  ...offer.conditional_prices.map((one) => [words(one.kind), dotted(priceOf(offer, one.price), one.label)]),
];

const detailsOf = ({ quantity, ...offer }) => [
  ...["brand", "seller", "condition", "market"].map((name) => [words(name), offer[name]]),
  ...["sku", "gtin", "mpn"].map((name) => [name.toUpperCase(), offer[name]]),
  ["Quantity", quantity && `${quantity.count > 1 ? `${quantity.count} × ` : ""}${quantity.amount} ${quantity.unit}`],
  ...Object.entries({ ...offer.options, ...offer.specifications }),
];

function Figures({ offer, points }) {
  const priced = points.filter((point) => point.price != null);
  const sorted = priced.filter((point) => point.currency === priced.at(-1).currency).sort((a, b) => a.price - b.price);
  const regular = offer.regular_price && `Regular price ${priceOf(offer, offer.regular_price)}`;
  return html`
    <${Tiles}>
      <${Tile} label="Price" value=${priceOf(offer)} note=${regular} />
      <${Tile} label="Lowest" value=${sorted.length ? priceOf(sorted[0]) : "–"} />
      <${Tile} label="Highest" value=${sorted.length ? priceOf(sorted.at(-1)) : "–"} />
      <${Tile} label="Seen" value=${html`<${When} time=${offer.fetched_at} />`} />
    <//>`;
}

const StoredPage = ({ offer }) => html`<${Source} source=${useSource(offer)} />`;

function SourceCard({ offer, isShown }) {
  function toggle({ target }) {
    setView({ source: isShown ? null : 1 });
    if (!isShown) requestAnimationFrame(() => target.closest(".card").scrollIntoView({ block: "nearest" }));
  }

  const button = html`<button onClick=${toggle}>${isShown ? "Hide" : "Show"} its source</button>`;
  return html`
    <${Card} title="The page as it was fetched" tools=${button}>
      ${isShown && html`<div class="source-room"><${StoredPage} offer=${offer} /></div>`}
    <//>`;
}

function Offer({ offer, view }) {
  const { site, offer_id: id, delisted_at } = offer;
  const { data } = useGet(["offers", site, id, "prices"], {}, { every: 30, version: offer });
  const [points, details] = [pointsOf(data?.points ?? [], offer), detailsOf(offer)];
  return html`
    <${Heading} title=${offer.name ?? "Unnamed offer"} about=${dotted(variant(offer), offer.market)}
      up=${[href(["shop", site]), html`<${SiteName} site=${site} />`]} badges=${html`<${Stock} offer=${offer} />`}>
      ${offer.product_id && html`<a class="button" href=${href(["product", offer.product_id])}>Compare with mine</a>`}
      <${ForWriters}><a class="button" href=${href(["fix", site, id])}>Fix a wrong price</a><//>
    <//>
    ${delisted_at && html`<${Notice} tone="bad">Delisted on ${clock(delisted_at)}. These are its last values.<//>`}
    <${Figures} offer=${offer} points=${points} />
    ${data && html`<${Charts} points=${points} />`}
    <div class="columns">
      <${Card} title="Evidence"><${Facts} pairs=${evidenceOf(offer)} /><//>
      ${details.some(([, value]) => value) && html`<${Card} title="Product"><${Facts} pairs=${details} /><//>`}
    </div>
    <${SourceCard} offer=${offer} isShown=${Boolean(view.source)} />
    ${points.length > 0 && html`<${Steps} offer=${offer} points=${points} rows=${Number(view.rows)} />`}`;
}

export function OfferPage({ parts: [site, id], view }) {
  const { data: offer, error } = useGet(["offers", site, id], {}, { every: 3 });
  return offer ? html`<${Offer} offer=${offer} view=${view} />` : html`<${Pending} error=${error} />`;
}
