import { get, sendSeed } from "../api.js";
import { h, route, show } from "../dom.js";
import { ago, badge, clock, count, duration, money, outsideLink, toneOf, variant } from "../format.js";
import { Listing, card, heading, notice, searchBox, tile } from "../widgets.js";
import { progressOf, stateOf } from "./run.js";
import { shopName } from "./shops.js";

const RUNS = [
  ["Started", (run) => h("a", { href: route("run", run.site, run.run_id) }, clock(run.started_at))],
  ["State", (run) => [stateOf(run), run.state === "running" ? progressOf(run) : run.reason && h("small", run.reason)], ".wide"],
  ["Products", (run) => count(run.counts.product ?? 0), ".number.labelled"],
  ["Took", duration, ".number.labelled"],
];
const OFFERS = [
  ["Offer", (offer) => [h("a", { href: route("offer", offer.site, offer.offer_id) }, offer.name ?? offer.url), h("small", [variant(offer), offer.sku, offer.market].filter(Boolean).join(" · "))]],
  ["Price", (offer) => [offer.regular_price && [h("s", money(offer.regular_price, offer.currency)), " "], h("strong", money(offer.price, offer.currency))], ".number"],
  ["Stock", (offer) => badge(offer.delisted_at ? "delisted" : offer.availability)],
  ["Seen", (offer) => ago(offer.fetched_at), ".soft"],
];

function actions(view, shop) {
  const button = (action, label) => {
    const click = ({ target }) =>
      view.attempt(async () => {
        if (action === "remove" && !confirm(`Stop watching ${shopName(shop)}? Its prices stay.`)) return;
        await sendSeed({ action, id: shop.id });
        target.disabled = true; // until the next refresh
        if (action === "remove") location.hash = "#/";
      });
    return h("button", { click }, label);
  };
  if (shop.health === "rejected") return button("remove", "Remove");
  if (shop.health === "paused") return [button("resume", "Resume"), button("remove", "Remove")];
  return [shop.is_running ? button("cancel", "Cancel the run") : button("run", "Run now"), button("pause", "Pause"), button("remove", "Remove")];
}

function summary(view, shop, site) {
  if (!shop) return [heading(site, "No seed is listed for it. One that was just added shows in a moment.")];
  const about = shop.url && [outsideLink(shop.url), ` · ${shop.schedule ? `${shop.schedule}, ${shop.timezone}` : "Once"}`];
  const health = h("div", badge(shop.health));
  return [
    heading(shopName(shop), about, site && h("a.button", { href: route("changes", "", site) }, "Changes"), actions(view, shop)),
    notice(toneOf(shop.health), shop.cause),
    shop.url && h("div.tiles", tile("Health", health), tile("Products", count(shop.products)), tile("Last run", ago(shop.last_ended_at)), tile("Next run", ago(shop.next_run_at))),
  ];
}

// With no id, it shows the site's first seed.
export async function shopPage(view, site, id) {
  const top = h("div.stack");
  let progress;
  let isSearching = false;
  let hasNews = true; // the run may end between the first two reads
  const onPage = ({ items: [run] }) => {
    const now = JSON.stringify([run?.run_id, run?.state, run?.counts]);
    [hasNews, progress] = [hasNews || (progress && progress !== now), now];
  };
  const runs = new Listing(view, ["runs"], { columns: RUNS, size: 3, empty: () => "No run has started yet.", onPage });
  const offers = new Listing(view, ["offers"], {
    columns: OFFERS,
    empty: (query) => (query.q ? "No offer matches." : "No offers yet."),
    order: (one, other) => (one.name ?? "").localeCompare(other.name ?? ""),
  });

  async function showTheSeed() {
    const { items } = await get(["shops"], { site, q: id?.slice(0, 200), limit: 1000 });
    if (view.isOpen) show(top, summary(view, items.find((shop) => !id || shop.id === id), site));
  }

  await Promise.all([showTheSeed(), site && runs.find({ site }), site && offers.find({ site })]);
  const search = searchBox("Search by name, brand or code", (q) => {
    isSearching = Boolean(q.trim());
    view.attempt(() => offers.find({ site, q }));
  });
  view.show(top, site && [card("Runs", null, runs.element), card("Offers", search, offers.element)]);
  view.every(2, async () => {
    await Promise.all([showTheSeed(), site && runs.refresh()]);
    if (hasNews && !isSearching) {
      hasNews = false;
      await offers.refresh();
    }
  });
}
