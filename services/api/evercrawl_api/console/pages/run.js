import { get } from "../api.js";
import { h, route, show } from "../dom.js";
import { badge, clock, count, duration, toneOf, words } from "../format.js";
import { card, heading, meter, notice, table, tile } from "../widgets.js";

const MEANINGS = {
  product: "Pages with offers",
  no_product: "Categories, articles and other pages",
  same_product: "Another address of a known product",
  not_found: "Dead links",
  capped: "Left out, as more of them brought nothing new",
  skipped: "Not requested before the run stopped",
  blocked: "The shop refused",
  throttled: "The shop asked for a slower pace",
  robots_denied: "Forbidden by robots.txt",
  off_site: "On another site",
};
const sum = (counts) => Object.values(counts).reduce((total, number) => total + number, 0);

export const stateOf = (run) => h("div.inline", badge(run.state), run.dropped_at && badge("dropped"));
export const progressOf = (run) => meter(sum(run.counts) / (sum(run.counts) + run.waiting + run.in_flight || 1), toneOf(run.state));

function breakdown(title, counts) {
  const columns = [
    ["What", ([name]) => [/^\w+$/.test(name) ? words(name) : h("code", name), h("small", MEANINGS[name])]],
    ["Share", ([name, number]) => meter(number / sum(counts), toneOf(name))],
    ["URLs", ([, number]) => count(number), ".number"],
  ];
  return sum(counts) > 0 && card(title, null, table(columns, Object.entries(counts).sort((one, other) => other[1] - one[1])));
}

export async function runPage(view, site, id) {
  const holder = h("div.stack");
  let run;

  async function refresh() {
    if (run && run.state !== "running") return;
    run = await get(["runs", site, id]);
    if (!view.isOpen) return;
    const [done, left] = [sum(run.counts), run.waiting + run.in_flight];
    show(
      holder,
      heading(`Run of ${clock(run.started_at)}`, [h("a", { href: route("shop", site, run.seed) }, run.url), " · ", h("code", id)], stateOf(run)),
      notice(run.state === "complete" ? "warn" : toneOf(run.state), run.reason),
      run.state === "running" && h("div.card.padded", progressOf(run), h("small", `${count(done)} of the ${count(done + left)} URLs found so far`)),
      h("div.tiles", tile("Products", count(run.counts.product ?? 0)), tile("URLs done", count(done)), tile("URLs left", count(left)), tile("Time", duration(run))),
      h("div.halves", breakdown("Outcomes", run.counts), h("div.stack", breakdown("Links not followed", run.dropped_links), breakdown("Capped as traps", run.capped))),
    );
  }

  await refresh();
  view.show(holder);
  view.every(1, refresh);
}
