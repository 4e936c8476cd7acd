import { send } from "../lib/api.js";
import { html } from "../lib/html.js";
import { useGet } from "../lib/loading.js";
import { tell } from "../lib/messages.js";
import { money, priceOf } from "../lib/money.js";
import { href } from "../lib/router.js";
import { mayWrite } from "../lib/session.js";
import { count, counted, dotted } from "../lib/words.js";
import { Action, Download } from "../parts/buttons.js";
import { Card, Empty, Heading, Notice, Pending, Tile, Tiles } from "../parts/layout.js";
import { ask } from "../parts/question.js";
import { Table } from "../parts/table.js";
import { Gap, OfferLink, OutsideLink, SiteName, When } from "../parts/values.js";
import { LEFT_OUT } from "./compare/left-out.js";
import { ProductChart } from "./compare/product-chart.js";

async function reject(product, offer) {
  const text = `“${offer.name}” leaves this comparison. You can take that back under Review, Rejected.`;
  if (!(await ask("Is this another product?", text, "Reject the match"))) return;
  await send("POST", ["matches", offer.site, offer.offer_id, "reject"], { id: product.id });
  tell("The match is rejected.");
}

function columnsFor(product) {
  const shop = (one) => html`
    <${OfferLink} offer=${one}><${SiteName} site=${one.site} /><//>
    <small><${OutsideLink} url=${one.url}>${dotted(one.name, one.market, one.seller)}<//></small>`;
  const price = (one) => {
    const asked = money(one.shop_price, one.shop_currency, one.currency_symbol);
    const isConverted = one.price && one.shop_currency !== product.currency;
    return html`
      <strong class="price">${one.price ? priceOf(product, one.price) : asked}</strong>
      <small>${dotted(isConverted && asked, one.without_tax && "Without tax")}</small>`;
  };
  const gap = (one) => one.left_out
    ? html`<span class="badge plain">Left out</span><small>${LEFT_OUT[one.left_out]}</small>`
    : html`<${Gap} by=${product.price && (product.price / one.price - 1) * 100} />`;
  const actions = (one) => html`<${Action} class="small" onClick=${() => reject(product, one)}>Wrong match<//>`;
  return [
    { title: "Shop", cell: shop },
    { title: "Price", kind: "number", isLabelled: true, cell: price },
    { title: "Your gap", isLabelled: true, cell: gap },
    { title: "Seen", isLabelled: true, cell: (one) => html`<${When} time=${one.fetched_at} />` },
    mayWrite() && { title: "Actions", kind: "actions", cell: actions },
  ];
}

function Standing({ product }) {
  const { lowest, gap, rank } = product;
  const side = gap > 0 ? "above" : "below";
  const distance = Number(gap) ? `${priceOf(product, gap.replace("-", ""))} ${side} the lowest` : null;
  return html`
    <${Tiles}>
      <${Tile} label="Your price" value=${priceOf(product)} />
      <${Tile} label="Lowest" value=${lowest ? priceOf(product, lowest.price) : "–"}
        note=${lowest && html`<${SiteName} site=${lowest.site} />`} />
      <${Tile} label="Gap" value=${html`<${Gap} by=${product.gap_percent} />`} note=${distance} />
      <${Tile} label="Rank" value=${count(rank)}
        note=${rank && (rank > 1 ? `${counted(rank - 1, "shop is", "shops are")} cheaper` : "Nobody is cheaper")} />
    <//>`;
}

export function ProductPage({ parts: [id], view }) {
  const { data, error } = useGet(["compare"], { id }, { every: 5 });
  const product = data?.items[0];
  if (!product) return html`<${Pending} error=${error} />`;
  const review = html`<a class="button" href=${href(["review"], { id })}>Review matches</a>`;
  return html`
    <${Heading} title=${product.name || product.id} about=${product.id} up=${["#/compare", "Compare"]} />
    <${Standing} product=${product} />
    ${product.in_review > 0 && html`
      <${Notice} tone="warn" action=${review}>${counted(product.in_review, "more offer")} may be this product.<//>`}
    <${ProductChart} product=${product} showsAll=${view.chart === "all"} />
    <${Card} title="Competitors" tools=${html`<${Download} path=${["compare"]} query=${{ id }} />`}>
      ${product.competitors.length
        ? html`<${Table} columns=${columnsFor(product)} rows=${product.competitors} keyOf=${(one) => one.offer_id} />`
        : html`<${Empty}>No shop that you watch is known to sell it.<//>`}
    <//>`;
}
