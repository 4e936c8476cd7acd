import { h, route, show } from "../dom.js";
import { ago, badge, count, toneOf } from "../format.js";
import { Listing, card, heading, searchBox } from "../widgets.js";

const TILES = { failing: "Failing", degraded: "Degraded", healthy: "Healthy" };

// A seed that was given no id has one made of its host and a digest.
export const shopName = (shop) => (shop.url && /-[0-9a-f]{10}(-watch)?$/.test(shop.id) ? shop.url.replace(/^https?:\/\/(www\.)?|\/$/g, "") : shop.id);

const COLUMNS = [
  ["Shop", (shop) => [h("a", { href: route("shop", shop.site ?? "", shop.id) }, shopName(shop)), h("small", shop.schedule ?? (shop.url && "Once"))]],
  ["Health", (shop) => [h("div.inline", badge(shop.health), shop.is_running && badge("running")), shop.cause && h("small", shop.cause)], ".wide"],
  ["Products", (shop) => count(shop.products), ".number.labelled"],
  ["Last run", (shop) => ago(shop.last_ended_at), ".labelled"],
  ["Next run", (shop) => ago(shop.next_run_at), ".labelled"],
];

export async function shopsPage(view, health) {
  const tiles = h("div.tiles");
  const tile = (name, label, number) =>
    h("a.card.tile", { href: route("shops", name), "aria-current": name === (health ?? "") }, h("small", label), h(number && name ? `strong.toned.${toneOf(name)}` : "strong", count(number)));
  const listing = new Listing(view, ["shops"], {
    columns: COLUMNS,
    empty: (query) => (query.q || health ? "No shop matches." : ["No shops yet. ", h("a", { href: "#/add" }, "Add the first one"), "."]),
    onPage: ({ totals }) => {
      const all = Object.values(totals).reduce((sum, number) => sum + number, 0);
      show(tiles, tile("", "All shops", all), Object.entries(TILES).map(([name, label]) => tile(name, label, totals[name] ?? 0)));
    },
  });
  await listing.find({ health });
  const search = searchBox("Search shops", (q) => view.attempt(() => listing.find({ health, q })));
  view.show(heading("Shops", "Those that need you come first."), tiles, card(TILES[health] ?? "All shops", search, listing.element));
  view.every(3, () => listing.refresh());
}
