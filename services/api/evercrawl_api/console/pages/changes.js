import { html } from "../lib/html.js";
import { useList } from "../lib/lists.js";
import { money, priceOf } from "../lib/money.js";
import { href, setFilter } from "../lib/router.js";
import { startOfDay } from "../lib/times.js";
import { dotted, variant, words } from "../lib/words.js";
import { Choice, Filters, ShopFilter } from "../parts/filters.js";
import { Heading } from "../parts/layout.js";
import { ListCard } from "../parts/table.js";
import { Badge, Movement, OfferLink, SiteName, When } from "../parts/values.js";

const FILTERS = ["site", "kind", "direction", "min_percent", "from", "to"];
const KINDS = [["", "All kinds"], ...["price", "stock", "new", "delisted", "undercut"].map((one) => [one, words(one)])];
const DIRECTIONS = [["", "Up or down"], ["drop", "Drops"], ["rise", "Rises"]];
const SIZES = [["", "Any size"], ...["1", "5", "10", "20", "50"].map((one) => [one, `${one}% or more`])];
const REASONS = {
  relisted: "It is back",
  rule_changed: "A rule changed",
  feed_corrected: "The shop's feed was wrong",
  not_found: "Its page is gone",
  no_product: "Its page has no product",
  not_on_page: "No longer on its page",
  matched: "Newly matched",
  own_price_raised: "You raised your price",
  reextracted: "A correction",
  run_dropped: "A run was dropped",
};

function values({ kind, old, new: now, currency_symbol }) {
  const text = (state) =>
    kind === "stock" ? words(state.availability ?? "unknown") : priceOf({ ...state, currency_symbol });
  const before = old && kind !== "undercut" && html`<s class="price">${text(old)}</s>`;
  return html`${before}${before && now && " → "}${now && html`<strong class="price">${text(now)}</strong>`}`;
}

const offer = (change) => html`<${OfferLink} offer=${change} /><small>${dotted(variant(change), change.sku)}</small>`;
const shop = ({ site, market }) =>
  html`<${SiteName} site=${site} />${market && html`<small>Market: ${market}</small>`}`;
const kind = (change) => html`
  <${Badge} name=${change.kind} />
  ${change.reason && html`<small>${REASONS[change.reason] ?? words(change.reason)}</small>`}
  ${change.undercuts && html`
    <small>
      <a href=${href(["product", change.product_id])}>Under your ${money(change.own_price, change.own_currency)}</a>
    </small>`}`;
const COLUMNS = [
  { title: "Offer", cell: offer },
  { title: "Shop", cell: shop },
  { title: "Change", cell: kind },
  { title: "Old and new", kind: "number", cell: values },
  { title: "By", kind: "number", cell: (change) => html`<${Movement} by=${change.percent} />` },
  { title: "When", cell: (change) => html`<${When} time=${change.at} />` },
];

export function ChangesPage({ view }) {
  const { site, kind, direction, min_percent, from, to } = view;
  const [since, until] = [from && startOfDay(from), to && startOfDay(to, 1)];
  const isBackwards = since && until && since >= until;
  const list = useList(["changes"], { site, kind, direction, min_percent, since, until: isBackwards ? null : until });
  const bind = (name) => ({ value: view[name], onChoose: (value) => setFilter({ [name]: value }) });
  const day = (name, label) => html`
    <label class="inline">
      ${label}
      <input type="date" value=${view[name] ?? ""} onChange=${({ target }) => setFilter({ [name]: target.value })} />
    </label>`;
  const isFiltered = FILTERS.some((name) => view[name]);
  const clear = () => setFilter(Object.fromEntries(FILTERS.map((name) => [name, null])));
  return html`
    <${Heading} title="Changes" about="What moved in the shops that you watch, the newest first." />
    <${ListCard} title=${isFiltered ? "Chosen changes" : "All changes"} list=${list} columns=${COLUMNS}
      keyOf=${(change) => change.cursor}
      empty=${isFiltered ? "No change fits these filters." : "Nothing has changed yet."}>
      <${Filters}>
        <${ShopFilter} label="Shop" ...${bind("site")} />
        <${Choice} label="Kind" choices=${KINDS} ...${bind("kind")} />
        <${Choice} label="Direction" choices=${DIRECTIONS} ...${bind("direction")} />
        <${Choice} label="Size" choices=${SIZES} ...${bind("min_percent")} />
        ${day("from", "From")}${day("to", "To")}
        ${isFiltered && html`<button class="quiet" onClick=${clear}>Clear</button>`}
      <//>
      ${isBackwards && html`<p class="remark">The last day is before the first, so it is ignored.</p>`}
    <//>`;
}
