"""Stores each seed's status. For a seed from another installation, it sends the scheduler the known products.

The scheduler would otherwise not request them, and none could be delisted.
"""

from functools import partial

from evercrawl_core.contracts.records.frontier import PageRole
from evercrawl_core.contracts.records.status import SeedState, SeedStatus
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.concurrency import KeyedLocks, for_each
from evercrawl_core.runtime.stage import Outbox, persevere
from evercrawl_store.cells import Cell
from evercrawl_store.store import Store
from evercrawl_writer.offers.known_offer import KnownOffer


class SeedListing:
    def __init__(self, store: Store, outbox: Outbox) -> None:
        self._store = store
        self._outbox = outbox
        self._locks = KeyedLocks()

    async def put(self, status: SeedStatus) -> None:
        """In order, since a later status would hide that the seed had forgotten its runs."""
        async with self._locks.of([status.seed_id, status.site]):
            await persevere(Topic.STATUS, partial(self._put, status))

    async def _put(self, status: SeedStatus) -> None:
        if await self._has_forgotten_its_runs(status):
            runs = await self._store.runs.fetch_all(status.site)
            own = {run["run_id"] for run in runs if status.seed_id in run["seeds"]}
            await for_each(self._store.offers.fetch_all_latest(status.site), partial(self._remind, status, own))
        await self._note_markets(status)
        await self._store.seeds.put(status)

    async def _note_markets(self, status: SeedStatus) -> None:
        """Prices that nothing fetches any more must not count in comparisons."""
        catalog = self._store.catalog
        for market in status.abandoned_markets:
            await catalog.note_watched(status.site, market or None, False, status.version)
        if status.state != SeedState.REMOVED:
            await catalog.note_watched(status.site, status.market, True, status.version)
        elif status.abandoned_markets:
            await catalog.leave_out(status.site, None)  # it is no longer known as the user's own

    async def _has_forgotten_its_runs(self, status: SeedStatus) -> bool:
        if status.last_run_id or status.state == SeedState.REMOVED or status.seed.watch:
            return False
        listed = await self._store.seeds.fetch(status.seed_id, status.site)
        return bool(listed and listed.document and listed.document["last_run_id"] and listed.stamp < status.version)

    async def _remind(self, status: SeedStatus, run_ids: set[str], cell: Cell) -> None:
        offer = cell.document and KnownOffer.load(cell.document, cell.stamp)
        if offer and offer.is_listed and offer.row["run_id"] in run_ids:
            await self._outbox.send(Topic.FRONTIER, PageRole(status.site, status.seed_id, "", offer.row["url"]))
