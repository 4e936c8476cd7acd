// Single values, as every page shows them.

import { html } from "../lib/html.js";
import { percent, priceOf } from "../lib/money.js";
import { href } from "../lib/router.js";
import { useSiteNames } from "../lib/site-names.js";
import { clock, relative } from "../lib/times.js";
import { words } from "../lib/words.js";
import { Icon } from "./icons.js";

const TONES = {
  good: "healthy complete in_stock product valid",
  warn: "degraded partial preorder backorder stock exists throttled skipped",
  bad: `failing rejected blocked failed out_of_stock discontinued delisted undercut invalid login_required
    server_error timeout unreachable network_error tls_error`,
  busy: "running new price",
};

export const toneOf = (name) => Object.keys(TONES).find((tone) => TONES[tone].split(/\s+/).includes(name)) ?? "plain";

export const Badge = ({ name, children }) =>
  name && html`<span class="badge ${toneOf(name)}">${children ?? words(name)}</span>`;

export const Stock = ({ offer }) => html`<${Badge} name=${offer.delisted_at ? "delisted" : offer.availability} />`;

export const Price = ({ of, amount }) => html`<span class="price">${priceOf(of, amount)}</span>`;

export const When = ({ time, isAhead }) =>
  time ? html`<time datetime=${time} title=${clock(time)}>${relative(time, { isAhead })}</time>` : "–";

export function Movement({ by }) {
  if (!by || !Number.isFinite(by)) return null;
  return html`<span class="price toned ${by < 0 ? "good" : "bad"}">${by < 0 ? "▼" : "▲"} ${percent(by)}</span>`;
}

// How far the user's price lies above the lowest.
export function Gap({ by }) {
  if (by == null) return "–";
  const [tone, sign] = by > 0 ? ["bad", "+"] : by < 0 ? ["good", "−"] : ["plain", ""];
  return html`<span class="badge ${tone}">${sign}${percent(by)}</span>`;
}

export const SiteName = ({ site }) => useSiteNames([site])(site);

export const SiteLink = ({ site }) => html`<a href=${href(["shop", site])}><${SiteName} site=${site} /></a>`;

export const OfferLink = ({ offer, children }) => html`
  <a href=${href(["offer", offer.site, offer.offer_id])}>${children ?? (offer.name || offer.url || "Unnamed")}</a>`;

// A shop chose this address, so only the web's schemes become a link.
export function OutsideLink({ url, children = url }) {
  if (!/^https?:\/\//i.test(url)) return url;
  return html`<a href=${url} target="_blank" rel="noreferrer">${children}<${Icon} name="outside" /></a>`;
}

export const Tags = ({ tags }) => tags?.map((tag) => html`<a class="tag" href=${href(["shops"], { tag })}>${tag}</a>`);
