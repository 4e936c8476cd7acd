import { h, route } from "../dom.js";
import { ago, badge, money, movement, variant, words } from "../format.js";
import { Listing, card, heading } from "../widgets.js";

const KINDS = ["price", "stock", "new", "delisted"];

function values({ kind, old, new: now }) {
  const text = (state) => (kind === "stock" ? words(state.availability ?? "unknown") : money(state.price, state.currency));
  return [old && h("s", text(old)), old && now && " → ", now && h("strong", text(now))];
}

const COLUMNS = [
  ["Offer", (change) => [h("a", { href: route("offer", change.site, change.offer_id) }, change.name ?? change.url), h("small", [change.site, variant(change), change.sku].filter(Boolean).join(" · "))]],
  ["Change", (change) => [badge(change.kind), change.reason && h("small", words(change.reason))], ".tight"],
  ["Old and new", values, ".number"],
  ["", ({ kind, old, new: now }) => kind === "price" && old.currency === now.currency && movement(old.price, now.price), ".number"],
  ["When", (change) => ago(change.at), ".soft"],
];

export async function changesPage(view, kind = "", site = "") {
  const listing = new Listing(view, ["changes"], { columns: COLUMNS, empty: () => "Nothing has changed yet." });
  await listing.find({ kind, site });
  const filters = ["", ...KINDS].map((one) => h("a.button", { href: route("changes", one, site), "aria-current": one === kind }, words(one || "all")));
  const scope = site ? ["At ", h("a", { href: route("shop", site) }, site), ", the newest first."] : "At all shops, the newest first.";
  view.show(heading("Changes", scope), card("Recent", h("div.inline", filters), listing.element));
  if (!kind) view.every(5, () => listing.refresh()); // a rare kind can take a long search
}
