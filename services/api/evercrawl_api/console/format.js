// Values as people read them.

import { h } from "./dom.js";

const TONES = {
  good: "healthy complete in_stock product",
  warn: "degraded partial preorder backorder stock",
  bad: "failing rejected blocked failed out_of_stock discontinued delisted",
  busy: "running new price",
};
const STEPS = [["day", 86400], ["hour", 3600], ["minute", 60]];

export const words = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const count = (number) => number?.toLocaleString() ?? "–";
export const toneOf = (name) => Object.keys(TONES).find((tone) => TONES[tone].split(" ").includes(name)) ?? "plain";
export const badge = (name) => name && h(`span.badge.${toneOf(name)}`, words(name));
export const clock = (text) => new Date(text).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const variant = (offer) => Object.values(offer.options).join(" · ");

export function money(price, currency) {
  if (price == null) return "No price";
  const digits = { maximumFractionDigits: 6, ...(currency ? { style: "currency", currency } : {}) };
  return new Intl.NumberFormat([], { minimumFractionDigits: price.includes(".") ? 2 : 0, ...digits }).format(price);
}

export function ago(text) {
  if (!text) return "–";
  const seconds = (new Date(text) - Date.now()) / 1000;
  const [unit, size] = STEPS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  const phrase = unit ? new Intl.RelativeTimeFormat("en").format(Math.round(seconds / size), unit) : "just now";
  return h("time", { datetime: text, title: clock(text) }, phrase);
}

export function duration(run) {
  const seconds = Math.max(((run.ended_at ? new Date(run.ended_at) : Date.now()) - new Date(run.started_at)) / 1000, 0);
  return seconds < 120 ? `${seconds.toFixed(0)} s` : seconds < 7200 ? `${(seconds / 60).toFixed(0)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function movement(from, to) {
  const share = to / from - 1;
  if (!Number.isFinite(share) || !share || to == null) return null;
  return h(`span.toned.${share < 0 ? "good" : "bad"}`, `${share < 0 ? "▼" : "▲"} ${Math.abs(share * 100).toFixed(1)}%`);
}

// A shop chose this address, so only the web's schemes become a link.
export const outsideLink = (url) => (/^https?:\/\//.test(url) ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, url) : url);
