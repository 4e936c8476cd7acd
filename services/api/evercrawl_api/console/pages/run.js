import { html } from "../lib/html.js";
import { useList } from "../lib/lists.js";
import { useGet } from "../lib/loading.js";
import { href, setFilter } from "../lib/router.js";
import { clock, duration } from "../lib/times.js";
import { count, sentence, sum, words } from "../lib/words.js";
import { Filters } from "../parts/filters.js";
import { Card, Cause, Heading, Meter, Pending, Tile, Tiles } from "../parts/layout.js";
import { ListCard, Table } from "../parts/table.js";
import { Badge, OutsideLink, SiteName, toneOf } from "../parts/values.js";

const NOT_FOLLOWED = {
  barren: "It has never led to a product",
  off_site: "They lead to another site",
  action: "They change a cart or a wish list, or log out",
  file: "They are images, scripts or downloads",
  robots_denied: "The shop's robots.txt forbids them",
  denied: "The shop's settings say never to request them",
  not_allowed: "The shop's settings allow only others",
  repeat: "They only repeat a product that has its own page",
  invalid: "They are not addresses",
  too_long: "They are too long",
  over_limit: "Their page has too many links",
};

const mostFirst = (counts) =>
  Object.entries(counts).filter(([, number]) => number).sort((one, other) => other[1] - one[1]);
const doneOf = (run) => sum(Object.values(run.counts));
const leftOf = (run) => run.waiting + run.in_flight;

export const RunState = ({ run }) =>
  html`<${Badge} name=${run.is_paused ? "paused" : run.state} />${run.dropped_at && html`<${Badge} name="dropped" />`}`;

export const Progress = ({ run }) =>
  html`<${Meter} share=${doneOf(run) / (doneOf(run) + leftOf(run) || 1)} tone=${run.is_paused ? "plain" : "busy"} />`;

const address = ({ url, final_url }) => html`
  <${OutsideLink} url=${url} />${final_url && final_url !== url && html`<small>It led to ${final_url}</small>`}`;
const URLS = [
  { title: "URL", kind: "wide address", cell: address },
  { title: "Outcome", cell: (row) => html`<${Badge} name=${row.outcome} />` },
  { title: "Reason", cell: (row) => sentence(row.reason) },
];

function Urls({ run, outcome }) {
  const every = run.state === "running" ? 3 : 10; // the last URLs may be stored after the run's end
  const list = useList(["runs", run.site, run.run_id, "urls"], { outcome }, { every });
  const choice = ([one, number]) => html`
    <button key=${one} class="chip" aria-pressed=${String(one === outcome)}
      onClick=${() => setFilter({ outcome: one })}>
      ${one && html`<i class="dot ${toneOf(one)}" />`}${words(one || "all")} <strong>${count(number)}</strong>
    </button>`;
  return html`
    <${ListCard} title="URLs by outcome" list=${list} columns=${URLS} keyOf=${(row) => row.url} empty="None is stored.">
      <${Filters}>${[["", doneOf(run)], ...mostFirst(run.counts)].map(choice)}<//>
    <//>`;
}

function Counts({ title, what, counts, name }) {
  const columns = [
    { title: what, cell: ([one]) => name(one) },
    { title: "Links", kind: "number", isLabelled: true, cell: ([, number]) => count(number) },
  ];
  const rows = mostFirst(counts);
  return rows.length > 0 && html`<${Card} title=${title}><${Table} columns=${columns} rows=${rows} /><//>`;
}

export function RunPage({ parts: [site, id], view: { outcome = "" } }) {
  const { data: run, error } = useGet(["runs", site, id], {}, { every: (run) => (run.state === "running" ? 1 : 0) });
  if (!run) return html`<${Pending} error=${error} />`;
  const up = [href(["shop", site, run.seed]), html`<${SiteName} site=${site} />`];
  const tone = ["blocked", "failed"].includes(run.state) ? "bad" : "warn";
  return html`
    <${Heading} title="Run of ${clock(run.started_at)}" up=${up} about=${html`<${OutsideLink} url=${run.url} />`}
      badges=${html`<${RunState} run=${run} />`} />
    <${Cause} tone=${tone} cause=${run.reason} advice=${run.advice} />
    ${run.state === "running" && html`
      <div class="card padded stack tight">
        <${Progress} run=${run} />
        <small>${count(doneOf(run))} of the ${count(doneOf(run) + leftOf(run))} URLs found so far</small>
      </div>`}
    <${Tiles}>
      <${Tile} label="Products" value=${count(run.counts.product ?? 0)} />
      ${run.from_feed > 0 && html`<${Tile} label="From the shop's feed" value=${count(run.from_feed)} />`}
      <${Tile} label="URLs done" value=${count(doneOf(run))} />
      <${Tile} label="URLs left" value=${count(leftOf(run))} />
      <${Tile} label="Time" value=${duration(run)} />
    <//>
    <${Urls} run=${run} outcome=${outcome} />
    <${Counts} title="Links not followed" what="Why" counts=${run.dropped_links}
      name=${(one) => NOT_FOLLOWED[one] ?? words(one)} />
    <${Counts} title="Left out, as more of them brought nothing new" what="Pattern" counts=${run.capped}
      name=${(one) => html`<code>${one}</code>`} />`;
}
