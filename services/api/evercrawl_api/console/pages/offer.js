import { get, getText } from "../api.js";
import { priceChart } from "../chart.js";
import { h, route, show } from "../dom.js";
import { ago, badge, clock, money, movement, outsideLink, variant, words } from "../format.js";
import { card, facts, heading, notice, table, tile } from "../widgets.js";

const MAX_OBSERVATIONS = 1000;
const MAX_SHOWN_CHARACTERS = 1_000_000;
const FLAGS = {
  markup_disagrees: "The page's hidden markup gives another price. The one that buyers see won.",
  stock_disagrees: "The page says sold out, and its markup in stock. The page won.",
  from_price: "This is the low end of a range.",
  without_tax: "The shop gives no price with tax.",
  unexpected_currency: "This is not the currency that the seed expects.",
  rule_missed: "One of the seed's rules found nothing.",
  variants_cut: "Its page has more variants than are read.",
  page_cut: "Its page is so large that a part of it was not read.",
  details_cut: "Some of its specifications or texts are cut.",
  stale: "Its page gave no answer in three runs, so this may no longer be its price.",
  merged: "It was stored twice. Its history goes on in another offer.",
};
const STEPS = [
  ["Since", ({ row }) => h("a", { href: route("run", row.site, row.run_id) }, clock(row.fetched_at))],
  ["Price", ({ row }) => money(row.price, row.currency), ".number"],
  ["Change", ({ row, before }) => before?.currency === row.currency && movement(before.price, row.price), ".number"],
  ["Stock", ({ row }) => badge(row.availability)],
];

function evidence(offer) {
  const price = (one) => money(one.price, offer.currency);
  return facts([
    ["Read from", offer.price_evidence && h("code", offer.price_evidence)],
    ["No price, as", offer.no_price_reason],
    ["Page", outsideLink(offer.url)],
    ["Fetched", h("a", { href: route("run", offer.site, offer.run_id) }, clock(offer.fetched_at))],
    ...offer.flags.map((flag) => ["Note", FLAGS[flag] ?? flag]),
    ["Regular price", offer.regular_price && money(offer.regular_price, offer.currency)],
    ["Quantity", offer.quantity && `${offer.quantity.count > 1 ? `${offer.quantity.count} × ` : ""}${offer.quantity.amount} ${offer.quantity.unit}`],
    ["Unit price", offer.unit_price && `${price(offer.unit_price)} per ${offer.unit_price.unit}`],
    ...offer.conditional_prices.map((one) => [words(one.kind), [price(one), h("small", one.label)]]),
  ]);
}

function rawPage(offer) {
  const holder = h("div");
  const click = async () => {
    try {
      const text = await getText(["offers", offer.site, offer.offer_id, "page"], { run_id: offer.run_id });
      show(holder, h("pre", text.slice(0, MAX_SHOWN_CHARACTERS)), text.length > MAX_SHOWN_CHARACTERS && h("p.more", "It is cut here. `evercrawl pages get` gives all of it."));
    } catch (error) {
      show(holder, h("p.empty", error.status === 404 ? "This page is no longer stored." : error.message));
    }
  };
  return card("The page as it was fetched", h("button", { click }, "Show its source"), holder);
}

export async function offerPage(view, site, id) {
  const [offer, { items }] = await Promise.all([get(["offers", site, id]), get(["offers", site, id, "history"], { limit: MAX_OBSERVATIONS })]);
  const rows = (items.length ? items : [offer]).toSorted((one, other) => one.fetched_at.localeCompare(other.fetched_at));
  const prices = rows.filter((row) => row.price && row.currency === offer.currency).map((row) => row.price).sort((one, other) => one - other);
  const state = (row) => row && [row.price && Number(row.price), row.currency, row.availability].join();
  const steps = rows.map((row, index) => ({ row, before: rows[index - 1] })).filter(({ row, before }) => state(row) !== state(before));
  const details = [
    ...["brand", "seller", "condition", "market"].map((name) => [words(name), offer[name]]),
    ...["sku", "gtin", "mpn"].map((name) => [name.toUpperCase(), offer[name]]),
    ...Object.entries({ ...offer.options, ...offer.specifications }),
  ];
  view.show(
    heading(offer.name ?? "Unnamed offer", [h("a", { href: route("shop", site) }, site), variant(offer) && ` · ${variant(offer)}`], badge(offer.delisted_at ? "delisted" : offer.availability)),
    offer.delisted_at && notice("bad", `Delisted on ${clock(offer.delisted_at)}. These are its last values.`),
    h("div.tiles", tile("Price", money(offer.price, offer.currency)), tile("Lowest", money(prices[0], offer.currency)), tile("Highest", money(prices.at(-1), offer.currency)), tile("Seen", ago(offer.fetched_at))),
    card("Price history", h("small", "Dashed: the regular price. Shaded: out of stock."), priceChart(rows, offer.currency)),
    h("div.halves", card("Evidence", null, evidence(offer)), details.some(([, value]) => value) && card("Product", null, facts(details))),
    card("Changes", null, table(STEPS, steps.reverse())),
    rawPage(offer),
  );
}
