"""Matches one site: some offers against the whole catalogue, or all offers against what is new in it."""

from collections.abc import Collection, Mapping

from evercrawl_core.contracts.records.matches import OfferMatch, SiteMatched
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.concurrency import together
from evercrawl_core.runtime.stage import Outbox
from evercrawl_matcher.indexed_catalog import IndexedCatalog
from evercrawl_matcher.listing import Listing, listing_in_store
from evercrawl_matcher.site_shortlists import Decided, SiteShortlists
from evercrawl_store.store import Store

SWEPT_AT_ONCE = 5000
MUCH_IS_NEW = 0.2  # of the catalogue. Then words are rare or common anew, and every offer is matched again


class SiteMatcher:
    """After a failure its memory is ahead of the store, so it must not be used again."""

    def __init__(self, site: str, store: Store, outbox: Outbox, shortlists: SiteShortlists, stamp: int) -> None:
        self._site = site
        self._store = store
        self._outbox = outbox
        self._shortlists = shortlists
        self._stamp = stamp

    @classmethod
    async def load(cls, site: str, store: Store, outbox: Outbox) -> "SiteMatcher":
        rows = await store.shortlists.fetch_all(site)
        shortlists = SiteShortlists((row.name, row.value) for row in rows)
        return cls(site, store, outbox, shortlists, max((row.stamp for row in rows), default=0))

    def __len__(self) -> int:
        return len(self._shortlists)

    async def take(self, listings: Mapping[str, Listing], catalog: IndexedCatalog) -> None:
        reworded = []
        for offer_id, listing in listings.items():
            old = self._shortlists.get(offer_id)
            if old.words == listing.words:
                self._shortlists.put(offer_id, old.words, listing.is_listed, old.shortlist)
            else:
                reworded.append(listing)
        await self._shortlist(reworded, catalog)
        await self._settle()
        merged = ((offer_id, one.merged_into) for offer_id, one in listings.items() if one.merged_into)
        await together(self._send(OfferMatch(self._site, offer_id, merged_into=kept)) for offer_id, kept in merged)

    async def sweep(self, catalog: IndexedCatalog, since: int, recent: Mapping[str, Listing]) -> None:
        """`recent` stand in for their rows, since the writer publishes an offer before it stores it."""
        newer, batch = catalog.newer_than(since), list(recent.values())
        async for cell in self._store.offers.fetch_all_latest(self._site):
            if cell.document and cell.document["offer_id"] not in recent:
                batch.append(listing_in_store(cell.document))
            if len(batch) >= SWEPT_AT_ONCE:
                await self._shortlist(await self._concerned(batch, catalog, newer), catalog)
                batch = []
        await self._shortlist(await self._concerned(batch, catalog, newer), catalog)
        await self._settle(newer)
        await self._send(SiteMatched(self._site, catalog.version))

    async def _concerned(
        self, listings: list[Listing], catalog: IndexedCatalog, newer: frozenset[str]
    ) -> list[Listing]:
        if not listings or len(newer) > MUCH_IS_NEW * len(catalog):
            return listings
        flags = await catalog.may_concern(newer, [one.item for one in listings]) if newer else [False] * len(listings)

        def lists_an_edited_product(listing: Listing) -> bool:
            shortlist = self._shortlists.get(listing.item.id).shortlist
            return any(one.product_id in newer or one.product_id not in catalog for one in shortlist)

        return [one for one, flag in zip(listings, flags, strict=True) if flag or lists_an_edited_product(one)]

    async def _shortlist(self, listings: list[Listing], catalog: IndexedCatalog) -> None:
        for currency in {one.item.currency for one in listings if one.item.currency}:
            await self._store.catalog.note_currency(currency)  # format 1 did not
        found = await catalog.shortlists(self._site, [one.item for one in listings])
        for listing, shortlist in zip(listings, found, strict=True):
            self._shortlists.put(listing.item.id, listing.words, listing.is_listed, shortlist)

    async def _settle(self, new_products: Collection[str] = ()) -> None:
        """A match is sent before it is remembered, so a crash repeats it and never loses it."""
        self._stamp += 1
        for batch in self._shortlists.settle():
            await together(self._send(self._record(one, new_products)) for one in batch if one.must_tell)
            await together(self._store.shortlists.put(self._site, one.offer_id, one.text, self._stamp) for one in batch)

    def _record(self, decided: Decided, new_products: Collection[str]) -> OfferMatch:
        if (match := decided.match) is None:
            return OfferMatch(self._site, decided.offer_id)
        told = match.product_id, match.is_certain, round(match.score, 2), list(match.reasons)
        is_news = decided.is_another_product and match.product_id not in new_products
        return OfferMatch(self._site, decided.offer_id, *told, is_news=is_news)

    async def _send(self, record: OfferMatch | SiteMatched) -> None:
        await self._outbox.send(Topic.MATCHES, record)
