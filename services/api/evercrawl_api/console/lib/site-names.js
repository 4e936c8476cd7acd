// What the user calls each site. The sites of one drawing are asked for together.

import { get } from "./api.js";
import { useBusy } from "./busy.js";
import { useLayoutEffect } from "./html.js";
import { place } from "./router.js";
import { Shared } from "./shared.js";

const MOST_AT_ONCE = 100;
const names = new Shared(new Map());
const [asked, wanted] = [new Set(), []];

async function ask() {
  while (wanted.length) {
    const sites = wanted.splice(0, MOST_AT_ONCE);
    const answer = await get(["site-names"], { sites: sites.join() }).catch(() => ({ names: {} })); // a site will do
    const found = new Map(Object.entries(answer.names));
    names.set(new Map([...names.value, ...sites.map((site) => [site, found.get(site) ?? site])]));
  }
}

place.listen(() => asked.clear()); // a shop may have been renamed

export function useSiteNames(sites) {
  const known = names.use();
  useLayoutEffect(() => {
    for (const site of sites) {
      if (asked.has(site)) continue;
      asked.add(site);
      if (wanted.push(site) === 1) queueMicrotask(ask);
    }
  }, [sites.join()]);
  useBusy(sites.some((site) => !known.has(site)));
  return (site) => known.get(site) ?? site;
}
