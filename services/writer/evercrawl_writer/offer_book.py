"""Moves an offer's latest state on. Its changes are out before the state is written, so a replay loses none."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from weakref import WeakValueDictionary

from evercrawl_core.records import Change, Observation
from evercrawl_core.stage import persevere
from evercrawl_core.stores.cells import Cell
from evercrawl_core.stores.documents import offer_document, write_stamp
from evercrawl_core.stores.store import Store
from evercrawl_core.topics import Topic
from evercrawl_writer.changes import Occasion, changes_between

Publish = Callable[[Change], Awaitable[None]]


class OfferBook:
    def __init__(self, store: Store, publish: Publish | None) -> None:
        self._store = store
        self._publish = publish
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def observe(self, observation: Observation) -> None:
        """An offer's observations keep their order, through an outage too."""
        async with self._turns.setdefault(observation.offer_id, asyncio.Lock()):
            await persevere(Topic.PRODUCTS, partial(self._observe, observation))

    async def replace(self, site: str, offer_id: str, old: Cell | None, new: Cell, occasion: Occasion) -> None:
        was = old.document if old else None
        for change in changes_between(was, new.document, occasion):
            if self._publish:
                await self._publish(change)
            await self._store.changes.put(change)
        await self._store.offers.put_latest(site, offer_id, new, was)

    async def _observe(self, one: Observation) -> None:
        new = Cell(offer_document(one), write_stamp(one.fetched_at))
        await self._store.offers.put_history(one.site, one.offer_id, one.run_id, new)
        old = await self._store.offers.fetch_latest(one.site, one.offer_id)
        if old is None or old.stamp < new.stamp:
            is_seen_again = bool(old and old.document and old.document["run_id"] == one.run_id)
            occasion = Occasion(one.run_id, one.fetched_at, salt=str(new.stamp) * is_seen_again)
            await self.replace(one.site, one.offer_id, old, new, occasion)
