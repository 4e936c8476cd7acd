// The offers of one site, or with no `site` those that a search finds in all.

import { html } from "../lib/html.js";
import { useList } from "../lib/lists.js";
import { setFilter } from "../lib/router.js";
import { dotted, variant } from "../lib/words.js";
import { Choice, Filters, SearchBox } from "./filters.js";
import { ListCard } from "./table.js";
import { OfferLink, Price, SiteLink, Stock, When } from "./values.js";

const LISTINGS = [["", "Listed and delisted"], ["false", "Only listed"], ["true", "Only delisted"]];

const name = (offer) => html`
  <${OfferLink} offer=${offer} />
  <small>${dotted(variant(offer), offer.brand, offer.sku, offer.seller, offer.market)}</small>`;
const price = (offer) => html`
  <strong><${Price} of=${offer} /></strong>
  ${offer.regular_price && html`<small><s><${Price} of=${offer} amount=${offer.regular_price} /></s></small>`}`;

export function OfferList({ title, site, seed, view: { q, delisted, sort = "name" } }) {
  const list = useList(["offers"], { site, seed, q, delisted, sort }, { every: 3 });
  const columns = [
    { title: "Offer", sort: "name", cell: name },
    !site && { title: "Shop", cell: (offer) => html`<${SiteLink} site=${offer.site} />` },
    { title: "Price", sort: "price", kind: "number", cell: price },
    { title: "Stock", cell: (offer) => html`<${Stock} offer=${offer} />` },
    { title: "Seen", cell: (offer) => html`<${When} time=${offer.fetched_at} />` },
  ];
  const empty = q ? `No offer has “${q}” in its name, brand or codes.` : "There are no such offers yet.";
  return html`
    <${ListCard} title=${title} list=${list} columns=${columns} order=${sort} empty=${empty}
      keyOf=${(offer) => offer.site + offer.offer_id}>
      <${Filters}>
        ${site && html`
          <${SearchBox} label="Search by name, brand or code" value=${q} onSearch=${(q) => setFilter({ q })} />`}
        <${Choice} label="Listing" choices=${LISTINGS} value=${delisted}
          onChoose=${(delisted) => setFilter({ delisted })} />
      <//>
    <//>`;
}
