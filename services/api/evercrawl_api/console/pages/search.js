import { html } from "../lib/html.js";
import { Empty, Heading } from "../parts/layout.js";
import { OfferList } from "../parts/offer-list.js";

export const SearchPage = ({ view }) => html`
  <${Heading} title="Search" about="The offers of all shops, by name, brand, barcode or code." />
  ${view.q
    ? html`<${OfferList} title="Offers for “${view.q}”" view=${view} />`
    : html`<div class="card"><${Empty}>Type into the box at the top.<//></div>`}`;
