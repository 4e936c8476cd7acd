import { html, useRef } from "../lib/html.js";
import { useList } from "../lib/lists.js";
import { money } from "../lib/money.js";
import { href, setFilter } from "../lib/router.js";
import { count, counted, dotted } from "../lib/words.js";
import { Filters, SearchBox, ShopFilter } from "../parts/filters.js";
import { Heading, Notice, Pending, Tile, Tiles } from "../parts/layout.js";
import { ListCard } from "../parts/table.js";
import { Gap, Price, SiteName, When } from "../parts/values.js";
import { SideBySide } from "./compare/side-by-side.js";

const STANDINGS = [
  { standing: "", label: "All products", note: "In your catalogue" },
  { standing: "undercut", label: "Undercut", note: "A shop is cheaper", tone: "bad" },
  { standing: "cheapest", label: "Cheapest", note: "Nobody is cheaper", tone: "good" },
  { standing: "uncompared", label: "Not compared", note: "No price to compare", tone: "plain" },
];

function offers({ offers, competitors }) {
  const leftOut = competitors.filter((one) => one.left_out).length;
  return html`${count(offers)}${leftOut > 0 && html`<small>${leftOut} left out</small>`}`;
}

const product = (row) => html`
  <a href=${href(["product", row.id])}>${row.name || row.id}</a>
  <small>${dotted(row.id, row.in_review && `${row.in_review} to review`)}</small>`;

const lowest = ({ lowest, currency }) => html`
  <strong class="price">${money(lowest.price, currency)}</strong>
  ${lowest.without_tax && html`<small>Without tax</small>`}`;

const cheapestShop = ({ lowest }) =>
  lowest && html`<${SiteName} site=${lowest.site} /><small><${When} time=${lowest.fetched_at} /></small>`;

const NUMBER = { kind: "number", isLabelled: true };
const COLUMNS = [
  { title: "Product", sort: "name", cell: product },
  { title: "Your price", sort: "-price", ...NUMBER, cell: (row) => html`<${Price} of=${row} />` },
  { title: "Lowest", sort: "-lowest", ...NUMBER, cell: (row) => (row.lowest ? lowest(row) : "–") },
  { title: "Gap", sort: "-gap", ...NUMBER, cell: (row) => html`<${Gap} by=${row.gap_percent} />` },
  { title: "Lowest at", isLabelled: true, cell: cheapestShop },
  { title: "Rank", sort: "-rank", ...NUMBER, cell: (row) => count(row.rank) },
  { title: "Offers", sort: "-offers", ...NUMBER, cell: offers },
];

export function ComparePage({ view: { q, site, standing = "", sort = "-gap" } }) {
  const list = useList(["compare"], { q, site, standing, sort });
  const answer = useRef(); // the last good one, so that a filter that fails can still be changed
  answer.current = list.data ?? answer.current;
  if (!answer.current) return html`<${Pending} error=${list.error} />`;
  if (!answer.current.has_catalog) return html`<${SideBySide} list=${list} q=${q} />`;
  const totals = answer.current.totals ?? {};
  const tile = (one) => html`
    <${Tile} ...${one} value=${count(totals[one.standing || "products"])} isChosen=${one.standing === standing}
      onClick=${() => setFilter({ standing: one.standing })} />`;
  const title = STANDINGS.find((one) => one.standing === standing).label;
  return html`
    <${Heading} title="Compare" about="Your prices against the lowest that a competitor asks." />
    <${Tiles}>${STANDINGS.map(tile)}<//>
    ${totals.in_review > 0 && html`
      <${Notice} tone="warn" action=${html`<a class="button" href="#/review">Review matches</a>`}>
        ${counted(totals.in_review, "doubtful match stays", "doubtful matches stay")} out of the comparison
        until you decide.
      <//>`}
    <${ListCard} title=${title} list=${list} columns=${COLUMNS} order=${sort} keyOf=${(row) => row.id}
      empty="No product fits these filters.">
      <${Filters}>
        <${SearchBox} label="Search products" value=${q} onSearch=${(q) => setFilter({ q })} />
        <${ShopFilter} label=${standing === "undercut" ? "Undercut by shop" : "Sold by shop"} value=${site}
          onChoose=${(site) => setFilter({ site })} />
      <//>
    <//>`;
}
