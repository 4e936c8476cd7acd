// A product beside an offer, with what differs marked.

import { html } from "../../lib/html.js";
import { priceOf } from "../../lib/money.js";
import { href } from "../../lib/router.js";
import { variant, words } from "../../lib/words.js";
import { OfferLink, OutsideLink, SiteName } from "../../parts/values.js";

const WORD = /(\p{N}+(?:[.,]\p{N}+)*|[\p{L}\p{M}]+)/u;
const FIELDS = [
  ["Name", (one) => one.name],
  ["Variant", variant],
  ["Brand", (one) => one.brand],
  ["Barcode", (one) => one.gtin],
  ["Part number", (one) => one.mpn],
  ["Condition", (one) => one.condition && words(one.condition)],
];

const folded = (word) => word.normalize("NFKD").replace(/[\u0300-\u036f]|^0+/g, "").toLowerCase();
const wordsOf = (one) => new Set(FIELDS.flatMap(([, read]) => (read(one) ?? "").split(WORD).map(folded)));

function marked(text, others) {
  const mark = (part, index) => (index % 2 && !others.has(folded(part)) ? html`<mark>${part}</mark>` : part);
  return text ? text.split(WORD).map(mark) : html`<span class="soft">–</span>`;
}

export function Pair({ match }) {
  const [product, offer] = [match.product ?? {}, match.offer ?? {}];
  const [ours, theirs] = [wordsOf(product), wordsOf(offer)];
  const line = ([title, read]) => (read(product) || read(offer)) && html`
    <tr>
      <th scope="row">${title}</th><td>${marked(read(product), theirs)}</td><td>${marked(read(offer), ours)}</td>
    </tr>`;
  return html`
    <table class="pair">
      <thead>
        <tr>
          <td />
          <th scope="col"><a href=${href(["product", match.id])}>Your product</a></th>
          <th scope="col"><${OfferLink} offer=${match}><${SiteName} site=${match.site} /><//></th>
        </tr>
      </thead>
      <tbody>
        ${FIELDS.map(line)}
        <tr><th scope="row">Price</th><td>${priceOf(product)}</td><td>${priceOf(offer)}</td></tr>
        <tr>
          <th scope="row">Source</th>
          <td>${match.id}</td>
          <td><${OutsideLink} url=${match.url}>Open the shop's page<//></td>
        </tr>
      </tbody>
    </table>`;
}
