"""Takes the offers that are new or reworded, and goes over a site again when the catalogue has changed."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial

from evercrawl_core.contracts.records.offers import OfferUpdate
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import BadRecordError
from evercrawl_core.runtime.stage import Outbox, Ownership, Stage, persevere
from evercrawl_matcher.catalog_watch import CatalogWatch
from evercrawl_matcher.listing import Listing, listing_in_update
from evercrawl_matcher.site_list import SiteList
from evercrawl_matcher.site_matcher import SiteMatcher
from evercrawl_store.store import Store

AT_ONCE = 1000  # offers of a partition
MAX_RECENT = 2000  # far more than a partition's writer has published and not yet stored
MAX_CACHED_OFFERS = 200_000


@dataclass(eq=False)
class _Waiting:
    site: str
    listing: Listing
    is_done: bool = False


@dataclass(eq=False)
class _Partition:
    ownership: Ownership
    waiting: list[_Waiting] = field(default_factory=list)
    recent: dict[tuple[str, str], Listing] = field(default_factory=dict)  # by site and offer, the oldest first
    swept: dict[str, int] = field(default_factory=dict)  # by site, a version of the catalogue
    version: int = 0  # of the catalogue that its sweeps are for
    passed: int = 0  # how many of the listed sites, from the first on, need no sweep for that version


class Matcher:
    """A replica's partitions share one index, and take turns."""

    def __init__(self, store: Store, outbox: Outbox) -> None:
        self._store = store
        self._outbox = outbox
        self._watch = CatalogWatch(store)
        self._turn = asyncio.Lock()
        self._cached: dict[str, SiteMatcher] = {}  # the least recently used first
        self._sites = SiteList(store)

    def stage(self, ownership: Ownership) -> Stage:
        partition = _Partition(ownership)

        async def forget() -> None:
            for site in list(filter(ownership.holds, self._cached)):
                del self._cached[site]

        handle, tend = partial(self._take, partition), partial(self._tend, partition)
        return Stage(handle, (OfferUpdate,), AT_ONCE, close=forget, max_held=AT_ONCE, tend=tend)

    async def _take(self, partition: _Partition, update: OfferUpdate) -> None:
        """Offers that wait together are matched together, which is many times cheaper."""
        partition.waiting.append(own := _Waiting(update.site, listing_in_update(update)))
        await asyncio.sleep(0)
        async with self._turn:
            if own.is_done:
                return
            batch = [one for one in partition.waiting if one.site == own.site]
            try:
                await self._match(partition, batch)
            except BadRecordError:  # any of them may be to blame
                await self._match(partition, batch := [own])
            finally:
                for one in batch:
                    one.is_done = True
                partition.waiting = [one for one in partition.waiting if not one.is_done]

    async def _match(self, partition: _Partition, batch: list[_Waiting]) -> None:
        site, listings = batch[0].site, {one.listing.item.id: one.listing for one in batch}

        async def match() -> None:
            await self._watch.poll(at_once=await self._swept(partition, site) > self._watch.version)
            if self._watch.version:
                async with self._site(site) as matcher:
                    await matcher.take(listings, await self._watch.catalog())

        await persevere(Topic.OFFERS, match)  # within the turn, so that no later update overtakes these
        for offer_id, listing in listings.items():
            partition.recent.pop((site, offer_id), None)
            partition.recent[site, offer_id] = listing
        while len(partition.recent) > MAX_RECENT:
            del partition.recent[next(iter(partition.recent))]

    async def _tend(self, partition: _Partition, is_last: bool) -> None:
        await self._watch.poll(at_once=is_last)
        if not self._watch.version:
            return
        await self._sites.poll(at_once=is_last)
        if partition.version != self._watch.version:
            partition.version, partition.passed = self._watch.version, 0
        for site in self._sites.names[partition.passed :]:
            if partition.ownership.holds(site) and await self._swept(partition, site) < self._watch.version:
                async with self._turn:
                    await self._sweep(partition, site)
            partition.passed += 1

    async def _sweep(self, partition: _Partition, site: str) -> None:
        catalog = await self._watch.catalog()
        recent = {offer_id: one for (owner, offer_id), one in partition.recent.items() if owner == site}
        async with self._site(site) as matcher:
            await matcher.sweep(catalog, partition.swept[site], recent)
        await self._store.shortlists.put_version(site, catalog.version)
        partition.swept[site] = catalog.version

    async def _swept(self, partition: _Partition, site: str) -> int:
        if site not in partition.swept:
            partition.swept.setdefault(site, await self._store.shortlists.fetch_version(site))
        return partition.swept[site]

    @asynccontextmanager
    async def _site(self, site: str) -> AsyncIterator[SiteMatcher]:
        """It goes back into the cache only if all went well."""
        if (matcher := self._cached.pop(site, None)) is None:
            matcher = await SiteMatcher.load(site, self._store, self._outbox)
        yield matcher
        excess = len(matcher) + sum(map(len, self._cached.values())) - MAX_CACHED_OFFERS
        while excess > 0 and self._cached:
            excess -= len(self._cached.pop(next(iter(self._cached))))
        self._cached[site] = matcher
