// Reads as many rows of a paged route as the address asks for.

import { get } from "./api.js";
import { useLoad } from "./loading.js";
import { place, setView } from "./router.js";

const MOST_AT_ONCE = 200;
const WAIT_MILLISECONDS = 500;

export function useList(path, query, { size = 50, every = 5, countedIn = "rows" } = {}) {
  const wanted = Math.max(Math.trunc(place.value.view[countedIn]) || 0, size);
  const source = JSON.stringify([path, query]);

  // A page may be short while more follow, which is how a long search goes on.
  async function load({ signal, isFirst, old, preview }) {
    const goesOn = isFirst && old?.source === source && old.next && old.items.length < wanted;
    let list = goesOn ? old : { items: [] };
    for (;;) {
      const limit = Math.min(wanted - list.items.length, MOST_AT_ONCE);
      const page = await get(path, { ...query, limit, cursor: list.next }, { signal });
      list = { ...list, message: null, ...page, source, items: [...list.items, ...page.items] };
      if (!list.next || list.items.length >= wanted) return list;
      if (isFirst) preview(list);
      if (page.message && !page.items.length) await new Promise((resolve) => setTimeout(resolve, WAIT_MILLISECONDS));
    }
  }

  const loaded = useLoad(load, [source, wanted], { every });
  const showMore = () => setView({ [countedIn]: wanted + Math.max(size, 20) });
  return { ...loaded, path, query, rows: loaded.data?.items ?? [], showMore };
}
