// The address holds all of a view: #/shop/SITE?q=mug&sort=price&rows=100&y=2400.

import { Shared } from "./shared.js";

// Addresses that people have bookmarked give these filters as parts of the path.
const FILTERS_IN_PATH = new Map([["shops", ["health"]], ["changes", ["kind", "site"]]]);

export const queryOf = (values) =>
  String(new URLSearchParams(Object.entries(values).filter(([, value]) => value != null && value !== "")));

export function href(path, view = {}) {
  const query = queryOf(view);
  return `#/${path.map(encodeURIComponent).join("/")}${query && `?${query}`}`;
}

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function read() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const [name, ...parts] = path.split("/").map(decoded);
  const view = Object.fromEntries(new URLSearchParams(query));
  const filters = FILTERS_IN_PATH.get(name)?.map((filter, index) => [filter, parts[index]]);
  return filters ? { name, parts: [], view: { ...Object.fromEntries(filters), ...view } } : { name, parts, view };
}

export const place = new Shared({ ...read(), visit: 0 });
let shownHash = location.hash;

function startVisit() {
  if (location.hash === shownHash) return;
  shownHash = location.hash;
  place.set({ ...read(), visit: place.value.visit + 1 });
}

// Changes the address without drawing anything. It does nothing once the user is on the way to another page.
export function noteInAddress(changes) {
  if (location.hash !== shownHash) return false;
  const { name, parts, view } = read();
  history.replaceState(null, "", href([name, ...parts], { ...view, ...changes }));
  shownHash = location.hash;
  return true;
}

export function setView(changes) {
  if (noteInAddress(changes)) place.set({ ...read(), visit: place.value.visit });
}

export const setFilter = (changes) => setView({ ...changes, rows: null });

export function go(path, view, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", href(path, view));
  startVisit();
}

addEventListener("hashchange", startVisit);
