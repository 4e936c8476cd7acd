import { sendSeed } from "../lib/api.js";
import { html } from "../lib/html.js";
import { useList } from "../lib/lists.js";
import { useGet } from "../lib/loading.js";
import { tell } from "../lib/messages.js";
import { go, href } from "../lib/router.js";
import { clock, duration } from "../lib/times.js";
import { count, dotted, sentence, shopName } from "../lib/words.js";
import { Action, ForWriters } from "../parts/buttons.js";
import { Cause, Heading, Notice, Pending, Tile, Tiles } from "../parts/layout.js";
import { OfferList } from "../parts/offer-list.js";
import { ask } from "../parts/question.js";
import { ListCard } from "../parts/table.js";
import { Badge, OutsideLink, Tags, When, toneOf } from "../parts/values.js";
import { Progress, RunState } from "./run.js";

const UP = ["#/shops", "Shops"];
const MOST_SEEDS = 12;
const DONE = {
  run: "A run is starting.",
  cancel: "The run is being cancelled.",
  pause: "The shop is paused.",
  resume: "The shop is resumed.",
  remove: "The shop is removed. Its prices stay.",
};

const state = (run) => html`
  <div class="inline"><${RunState} run=${run} /></div>
  ${run.state === "running" && html`<${Progress} run=${run} />`}
  ${run.reason && html`<small>${sentence(run.reason)}</small>`}`;
const started = (run) => html`<a href=${href(["run", run.site, run.run_id])}>${clock(run.started_at)}</a>`;
const RUNS = [
  { title: "Started", cell: started },
  { title: "State", kind: "wide", cell: state },
  { title: "Products", kind: "number", isLabelled: true, cell: (run) => count(run.counts.product ?? 0) },
  { title: "Took", kind: "number", isLabelled: true, cell: duration },
];

function Commands({ shop }) {
  async function command(action) {
    const text = "It is no longer crawled, and its settings are lost. Its prices stay, but leave the comparison.";
    if (action === "remove" && !(await ask(`Remove ${shopName(shop)}?`, text, "Remove"))) return;
    await sendSeed({ action, id: shop.id });
    tell(DONE[action]);
    if (action === "remove") go(["shops"]);
  }

  const button = (action, label, kind) => html`<${Action} class=${kind} onClick=${() => command(action)}>${label}<//>`;
  const isPaused = shop.health === "paused";
  if (shop.health === "rejected") return button("remove", "Remove");
  return html`
    <a class="button" href=${href(["edit", shop.id])}>Edit</a>
    ${button("remove", "Remove")}
    ${isPaused ? button("resume", "Resume", "primary") : button("pause", "Pause")}
    ${!isPaused && (shop.is_running ? button("cancel", "Cancel the run") : button("run", "Run now", "primary"))}`;
}

function Summary({ shop, children }) {
  const schedule = shop.schedule ? `${shop.schedule}, ${shop.timezone}` : "No schedule";
  const about = shop.url && html`
    <${OutsideLink} url=${shop.url} /> · ${dotted(shop.is_watch_list && "Watch list", shop.market, schedule)}`;
  const badges = html`
    <${Badge} name=${shop.health} />${shop.is_running && html`<${Badge} name="running" />`}
    <${Tags} tags=${shop.tags} />`;
  return html`
    <${Heading} title=${shopName(shop)} about=${about} up=${UP} badges=${badges}>
      ${children}<${ForWriters}><${Commands} shop=${shop} /><//>
    <//>
    <${Cause} tone=${toneOf(shop.health)} cause=${shop.cause} advice=${shop.advice} />
    ${shop.url && html`
      <${Tiles}>
        <${Tile} label="Products" value=${count(shop.products)} />
        <${Tile} label="Last run" value=${html`<${When} time=${shop.last_ended_at} />`} />
        <${Tile} label="Next run" value=${html`<${When} time=${shop.next_run_at} isAhead />`} />
      <//>`}`;
}

function WholeSite({ site, shops, children }) {
  const link = (shop) => html`<a class="tag" href=${href(["shop", site, shop.id])}>${shopName(shop)}</a>`;
  return html`
    <${Heading} title=${site} up=${UP}>${children}<//>
    <${Notice}>
      ${shops.length
        ? html`This is the whole site. It is watched as: ${shops.map(link)}`
        : "It is not among your shops. One that was just added shows in a moment."}
    <//>`;
}

function Lists({ site, seed, view }) {
  const runs = useList(["runs"], { site, seed }, { size: 3, every: 2, countedIn: "runs" });
  return html`
    <${ListCard} title="Runs" list=${runs} columns=${RUNS} keyOf=${(run) => run.run_id}
      empty="No run has started yet." />
    <${OfferList} title="Offers" site=${site} seed=${seed} view=${view} />`;
}

// With no id it shows the whole site, which is mostly one shop.
export function ShopPage({ parts: [site, id], view }) {
  const every = (data) => (data.items.length ? 2 : 1);
  const { data, error } = useGet(["shops"], { site, id, limit: MOST_SEEDS }, { every });
  if (!data) return html`<${Pending} error=${error} />`;
  const shop = data.items.length === 1 && data.items[0];
  const changes = site && html`<a class="button" href=${href(["changes"], { site })}>Changes</a>`;
  return html`
    <${shop ? Summary : WholeSite} shop=${shop} site=${site || id} shops=${data.items}>${changes}<//>
    ${site && html`<${Lists} site=${site} seed=${shop ? id : null} view=${view} />`}`;
}
