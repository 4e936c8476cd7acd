"""Hands edits of the catalogue to the writer, and gives the matcher a moment to follow."""

import asyncio
import time
from collections.abc import Sequence

from evercrawl.cli.correction_delivery import POLL_SECONDS, Delivery, new_id
from evercrawl.cli.printing import say
from evercrawl_core.catalog.entries import edits_for
from evercrawl_core.contracts.records.catalog import Product
from evercrawl_core.contracts.records.matches import OwnShop
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError
from evercrawl_store.catalog_views import why_behind
from evercrawl_store.name_journal import Followed
from evercrawl_store.store import Store

MATCHING_SECONDS = 15


def refuse_if_crawled(store: Store) -> None:
    if own := store.catalog.own_shop():
        raise FatalError(f"The catalogue follows {own}. `evercrawl catalog apply FILE --replace` ends that.")


class CatalogDelivery:
    def __init__(self, store: Store, delivery: Delivery) -> None:
        self._store = store
        self._delivery = delivery

    async def stop_following(self) -> None:
        """Returns once the store has all earlier edits, so that a plan can rest on it."""
        if own := self._store.catalog.own_shop():
            await self._delivery.apply([OwnShop(own, new_id(), is_own=False)])
        else:
            await self._delivery.apply(edits_for([], []), Topic.CATALOG)

    async def follow(self, site: str) -> None:
        if self._store.catalog.own_shop() != site:
            await self.stop_following()
            await self._delivery.apply(
                edits_for([], [row["id"] for row in self._store.catalog.products()]), Topic.CATALOG
            )
        await self._delivery.apply([OwnShop(site, new_id(), is_own=True)])
        await self._await_the_matcher()

    async def edit(self, products: Sequence[Product], removed: Sequence[str]) -> None:
        if products or removed:
            await self._delivery.apply(edits_for(products, removed), Topic.CATALOG)
        await self._await_the_matcher()

    async def _await_the_matcher(self) -> None:
        deadline, versions = time.monotonic() + MATCHING_SECONDS, Followed[int]()
        while words := why_behind(self._store, remembered=versions):
            if time.monotonic() > deadline:
                say(f"{words} That goes on without this command.")
                return
            await asyncio.sleep(POLL_SECONDS)
