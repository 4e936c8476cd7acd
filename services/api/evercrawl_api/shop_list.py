"""Every seed with its health, in memory and in order. A request reads from the store only the seeds that changed."""

import heapq
import threading
import time
from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

from evercrawl_api.index.words import searchable
from evercrawl_api.models import Shop
from evercrawl_api.paging import Place
from evercrawl_core.seeds.cron import explain_schedule
from evercrawl_store.documents import Document
from evercrawl_store.name_journal import Mark
from evercrawl_store.seeds import why_paused
from evercrawl_store.shop_health import LATE_SECONDS, ShopHealth, health_of, is_running
from evercrawl_store.store import Store

_RANKS = {health: rank for rank, health in enumerate(ShopHealth)}


class Listed(NamedTuple):
    shop: Shop
    words: str


class ShopList:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._shops = OrderedShops()
        self._mark = Mark()

    @contextmanager
    def current(self, store: Store) -> Iterator["OrderedShops"]:
        with self._lock:
            now, (changed, mark) = time.time(), store.seeds.journal.since(self._mark)
            self._mark = Mark()  # a read that fails leaves it half done
            if changed is None:  # which also drops the rejections that have expired
                self._shops = OrderedShops()
                self._shops.read(store, None, now)
            elif changed := changed | self._shops.take_overdue(now):
                self._shops.read(store, changed, now)
            self._mark = mark
            yield self._shops

    def seeds_of(self, store: Store, *sites: str) -> list[Document]:
        with self.current(store) as shops:
            seed_ids = {seed_id for site in filter(None, sites) for _, seed_id in shops.narrowed("", site)}
        return [seed for seed in store.seeds.with_rejected(sorted(seed_ids)) if seed.get("site") in sites]

    def seeds_from(self, store: Store, seed_id: str, count: int) -> Iterator[Document]:
        """By id and site, from that id on, with the rejected ones. It reads `count` at a time."""
        while True:
            with self.current(store) as shops:
                start = bisect_left(shops.ids, seed_id)
                seed_ids = shops.ids[start : start + count]
            if not seed_ids:
                return
            yield from sorted(store.seeds.with_rejected(seed_ids), key=place_by_id)
            seed_id = seed_ids[-1] + "\0"


def place_by_id(seed: Document) -> Place:
    return seed["id"], seed.get("site", "-")


class OrderedShops:
    """A shop's place is its health, the worst first, then its site and its id."""

    def __init__(self) -> None:
        self.totals = Counter[ShopHealth]()
        self.by_place: dict[Place, Listed] = {}
        self.ids: list[str] = []  # in order
        self._order: list[Place] = []
        self._by_id: defaultdict[str, set[Place]] = defaultdict(set)
        self._by_site: defaultdict[str | None, set[Place]] = defaultdict(set)
        self._overdue_at: list[tuple[float, str]] = []  # a heap

    def after(self, place: Place, health: ShopHealth | None) -> Iterator[Place]:
        first, end = (str(_RANKS[health]), str(_RANKS[health] + 1)) if health else ("", "~")
        start, stop = bisect_right(self._order, max(place, (first, ""))), bisect_left(self._order, (end, ""))
        return map(self._order.__getitem__, range(start, stop))

    def narrowed(self, seed_id: str, site: str | None) -> list[Place]:
        """In order: at least those with that id or site."""
        if seed_id or site:
            return sorted(self._by_id.get(seed_id, ()) if seed_id else self._by_site.get(site, ()))
        return self._order

    def take_overdue(self, now: float) -> set[str]:
        seed_ids = set()
        while self._overdue_at and self._overdue_at[0][0] < now:
            seed_ids.add(heapq.heappop(self._overdue_at)[1])
        return seed_ids

    def read(self, store: Store, seed_ids: Collection[str] | None, now: float) -> None:
        seeds, last_runs = store.seeds.with_rejected(seed_ids), store.runs.last_by_seed(seed_ids)
        for seed_id in self._by_id.keys() & (seed_ids or ()):
            del self.ids[bisect_left(self.ids, seed_id)]
        for place in [place for seed_id in seed_ids or () for place in self._by_id.pop(seed_id, ())]:
            shop = self.by_place.pop(place).shop
            del self._order[bisect_left(self._order, place)]
            self._by_site[shop.site].remove(place)
            self.totals[shop.health] -= 1
        for seed in seeds:
            self._add(seed, last_runs.get((seed.get("site", ""), seed["id"])), now)

    def _add(self, seed: Document, last: Document | None, now: float) -> None:
        shop = _shop(seed, last, datetime.fromtimestamp(now, UTC))
        place = f"{_RANKS[shop.health]} {shop.site}", shop.id
        self.by_place[place] = Listed(shop, searchable(shop.id, shop.url, shop.name, *shop.tags))
        insort(self._order, place)
        if shop.id not in self._by_id:
            insort(self.ids, shop.id)
        self._by_id[shop.id].add(place)
        self._by_site[shop.site].add(place)
        self.totals[shop.health] += 1
        if shop.next_run_at and (late := datetime.fromisoformat(shop.next_run_at).timestamp() + LATE_SECONDS) >= now:
            heapq.heappush(self._overdue_at, (late, shop.id))


def _shop(seed: Document, last: Document | None, now: datetime) -> Shop:
    if seed["state"] == "rejected":
        return Shop(seed["id"], ShopHealth.REJECTED, seed["reason"], advice="Correct the seed, and send it again.")
    health, cause, advice = health_of(seed, last, now)
    return Shop(
        seed["id"],
        health,
        why_paused(seed) or cause,
        url=seed["url"],
        site=seed["site"],
        schedule=seed["scheduler"] and explain_schedule(seed["scheduler"]),
        timezone=seed["timezone"],
        is_running=health != ShopHealth.PAUSED and is_running(seed, last),
        products=last["products"][-1] if last and last["run"] else None,
        last_run_id=seed["last_run_id"],
        last_ended_at=last["run"]["ended_at"] if last and last["run"] else None,
        next_run_at=seed["next_run_at"],
        name=seed["name"],
        tags=seed["tags"],
        market=seed.get("in_market") or seed["market"],
        is_watch_list=bool(seed["watch"]),
        advice=advice,
    )
