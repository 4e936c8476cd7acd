// Compare, while there is no catalogue.

import { html } from "../../lib/html.js";
import { money } from "../../lib/money.js";
import { setFilter } from "../../lib/router.js";
import { ForWriters } from "../../parts/buttons.js";
import { Filters, SearchBox } from "../../parts/filters.js";
import { Heading } from "../../parts/layout.js";
import { ListCard } from "../../parts/table.js";
import { OfferLink, SiteName } from "../../parts/values.js";
import { LEFT_OUT } from "./left-out.js";

const offer = (one) => html`
  <li>
    <${OfferLink} offer=${one}><${SiteName} site=${one.site} /><//>
    <strong class="price">${money(one.shop_price, one.shop_currency, one.currency_symbol)}</strong>
    ${one.left_out && html`<small>${LEFT_OUT[one.left_out]}</small>`}
  </li>`;

const COLUMNS = [
  { title: "Product", cell: (row) => html`<strong>${row.name}</strong><small>${row.id}</small>` },
  { title: "Shops, the cheapest first", kind: "wide", cell: (row) => html`
    <ul class="side-by-side">${row.competitors.map(offer)}</ul>` },
];

export const SideBySide = ({ list, q }) => html`
  <${Heading} title="Compare" />
  <div class="card invitation">
    <h2>See who is cheaper than you</h2>
    <p class="soft">Tell evercrawl what you sell. It finds the same products in the shops that you watch.</p>
    <${ForWriters}>
      <div class="inline">
        <a class="button primary" href="#/catalogue">Upload a catalogue</a>
        <a class="button" href="#/catalogue?from=shop">Use my own shop</a>
      </div>
    <//>
  </div>
  <${ListCard} title="Sold by several shops" list=${list} columns=${COLUMNS} keyOf=${(row) => row.id}
    empty=${q ? "No product fits this search." : "No two shops share a barcode or a part number yet."}>
    <${Filters}><${SearchBox} label="Search products" value=${q} onSearch=${(q) => setFilter({ q })} /><//>
  <//>`;
