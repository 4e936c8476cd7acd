import { html } from "../lib/html.js";
import { useList } from "../lib/lists.js";
import { href, setFilter } from "../lib/router.js";
import { bareUrl, count, dotted, sentence, shopName, sum, words } from "../lib/words.js";
import { ForWriters } from "../parts/buttons.js";
import { Filters, SearchBox } from "../parts/filters.js";
import { Icon } from "../parts/icons.js";
import { Heading, Tile, Tiles } from "../parts/layout.js";
import { ListCard } from "../parts/table.js";
import { Badge, Tags, When, toneOf } from "../parts/values.js";

const HEALTHS = ["failing", "rejected", "degraded", "healthy", "new", "paused"];
const ALWAYS_SHOWN = ["failing", "degraded", "healthy"];

function name(shop) {
  const address = shop.url && bareUrl(shop.url) !== shopName(shop) && bareUrl(shop.url);
  return html`
    <a href=${href(["shop", shop.site ?? "", shop.id])}>${shopName(shop)}</a>
    <small>${dotted(address, shop.is_watch_list && "Watch list", shop.market)}</small>
    <${Tags} tags=${shop.tags} />`;
}

const health = (shop) => html`
  <div class="inline"><${Badge} name=${shop.health} />${shop.is_running && html`<${Badge} name="running" />`}</div>
  ${shop.cause && html`<p class="cause">${sentence(shop.cause)}</p>`}
  ${shop.advice && html`<small>${shop.advice}</small>`}`;

const COLUMNS = [
  { title: "Shop", cell: name },
  { title: "Health", kind: "wide", cell: health },
  { title: "Products", kind: "number", isLabelled: true, cell: (shop) => count(shop.products) },
  { title: "Last run", isLabelled: true, cell: (shop) => html`<${When} time=${shop.last_ended_at} />` },
  { title: "Next run", isLabelled: true, cell: (shop) => html`<${When} time=${shop.next_run_at} isAhead />` },
];

export function ShopsPage({ view: { q, tag, health = "" } }) {
  const list = useList(["shops"], { q, tag, health }, { every: 3 });
  const totals = list.data?.totals;
  const tile = (one) => html`
    <${Tile} key=${one} label=${words(one || "all shops")} tone=${one && toneOf(one)} isChosen=${one === health}
      value=${count(totals && (one ? (totals[one] ?? 0) : sum(Object.values(totals))))}
      onClick=${() => setFilter({ health: one })} />`;
  const shown = HEALTHS.filter((one) => totals?.[one] || one === health || ALWAYS_SHOWN.includes(one));
  const none = html`There are no shops yet. <${ForWriters}><a href="#/add">Add the first one</a>.<//>`;
  return html`
    <${Heading} title="Shops" about="Those that need you come first.">
      <${ForWriters}><a class="button primary" href="#/add"><${Icon} name="add" />Add a shop</a><//>
    <//>
    <${Tiles}>${["", ...shown].map(tile)}<//>
    <${ListCard} title=${words(health || "all shops")} list=${list} columns=${COLUMNS} keyOf=${(shop) => shop.id}
      empty=${q || tag || health ? "No shop fits these filters." : none}>
      <${Filters}>
        <${SearchBox} label="Search by name, address or tag" value=${q} onSearch=${(q) => setFilter({ q })} />
        ${tag && html`
          <button aria-label="Remove the filter by the tag ${tag}" onClick=${() => setFilter({ tag: null })}>
            Tag: ${tag}<${Icon} name="close" />
          </button>`}
      <//>
    <//>`;
}
