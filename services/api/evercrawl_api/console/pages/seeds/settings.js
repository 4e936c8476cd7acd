// A seed's settings as a form holds them, and back. Only what the user touched is ever converted back.

import { commaList, lines } from "../../lib/words.js";

export const KEPT = "***"; // how the API lists a secret, and takes it back unchanged
export const RULE_FIELDS = [
  "price", "regular_price", "currency", "availability", "name", "brand", "sku", "gtin", "mpn", "seller", "condition",
];
const EVERY_URL = ".*";

const TEXT = { show: (value) => String(value ?? ""), read: (text) => text.trim() || null };
const LINES = { show: (list) => (list ?? []).join("\n"), read: lines };
const SECRETS = {
  show: (stored) => Object.keys(stored ?? {}).map((name) => ({ name, value: "", isStored: true })),
  read: (pairs) => Object.fromEntries(
    pairs.filter((one) => one.name.trim()).map((one) => [one.name.trim(), one.value || (one.isStored ? KEPT : "")]),
  ),
};
const all = (names, kind) => Object.fromEntries(names.split(" ").map((name) => [name, kind]));
const KINDS = {
  ...all("url id name scheduler timezone spread priority rate max_pages max_seconds max_depth", TEXT),
  ...all("language secret market currency", TEXT),
  ...all("allow deny follow ignore_params watch proxies", LINES),
  ...all("headers cookies", SECRETS),
  tags: { show: (tags) => (tags ?? []).join(", "), read: commaList },
  ...all("sitemaps feeds", { show: (value) => value ?? true, read: Boolean }),
  rules: { show: (rules) => rules ?? {}, read: (rules) => rules },
  render: {
    show: (list = []) => ({
      pages: !list.length ? "" : list.join() === EVERY_URL ? "all" : "some",
      text: list.join("\n"),
    }),
    read: ({ pages, text }) => (pages === "some" ? lines(text) : pages === "all"),
  },
};

const mapped = (names, value) => Object.fromEntries(names.map((name) => [name, value(name)]));

export const draftOf = (seed) => mapped(Object.keys(KINDS), (name) => KINDS[name].show(seed[name]));

// What the API takes: the seed's own settings, with those of the draft's `changes` in their place.
export const entryOf = (seed, changes) =>
  mapped(Object.keys(KINDS), (name) => (name in changes ? KINDS[name].read(changes[name]) : seed[name]));
