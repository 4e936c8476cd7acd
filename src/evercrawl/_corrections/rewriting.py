"""Rewrites what runs have stored of an offer, and tells the readers of its changes."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from itertools import islice

from evercrawl_core.stores.cells import Cell
from evercrawl_core.stores.documents import Document, rfc3339, write_stamp
from evercrawl_core.stores.store import Store
from evercrawl_writer.changes import Occasion
from evercrawl_writer.offer_book import OfferBook, Publish

AT_ONCE = 32
History = dict[str, Document]  # by run
Revise = Callable[[str, History], History]  # gets the offer's id


class Corrections:
    """Safe to kill and to repeat, and a crawl may go on meanwhile: its newer fetches outrank any correction."""

    def __init__(self, store: Store, publish: Publish | None, *, dry_run: bool = False) -> None:
        self.counts: Counter[str] = Counter()
        self._store = store
        self._book = OfferBook(store, publish)
        self._dry_run = dry_run

    async def revise(
        self, site: str, offer_ids: Iterable[str], revise: Revise, dropped: Document | None = None
    ) -> None:
        remaining = iter(offer_ids)
        while batch := set(islice(remaining, AT_ONCE)):
            await asyncio.gather(*(self._revise(site, offer_id, revise, dropped) for offer_id in batch))
            self._store.commit()

    async def archive_again(self, runs: Iterable[Document]) -> None:
        for run in () if self._dry_run else runs:
            await self._store.archive_marks.put(run["site"], run["run_id"], None)
        self._store.commit()

    async def drop(self, run: Document) -> None:
        """For a run that has ended."""
        site, run_id, store = run["site"], run["run_id"], self._store
        await store.runs.mark_dropped(run, run["dropped_at"] or str(rfc3339(datetime.now(UTC))))
        async for absence in store.absences.of_run(run_id):
            for offer_id in absence["offer_ids"]:
                await store.absences.withdraw_miss(offer_id, run_id)
        store.commit()

        def without_it(_offer_id: str, history: History) -> History:
            return {other: row for other, row in history.items() if other != run_id}

        await self.revise(site, (offer_id for offer_id, _ in store.offers.keys_of_run(run_id)), without_it, run)
        # What it delisted, and what it saw last if its history has been purged.
        left = (
            row for row in store.offers.latest(site) if run_id == row["run_id"] or run["ended_at"] == row["delisted_at"]
        )
        await self.revise(site, (row["offer_id"] for row in left), without_it, run)
        await self.archive_again([run])

    async def _revise(self, site: str, offer_id: str, revise: Revise, dropped: Document | None) -> None:
        # The writer stores the latest last. Reading it first, its run is in the history that is read next.
        latest = await self._store.offers.fetch_latest(site, offer_id)
        cells, was = dict(self._store.offers.history_of(site, offer_id)), latest.document if latest else None
        old = {run_id: cell.document for run_id, cell in cells.items() if cell.document}
        if was and was["run_id"] not in cells:  # it outlives its history
            old[was["run_id"]] = was | {"delisted_at": None}
        new = revise(offer_id, old)
        now = max(new.values(), key=age_of, default=None)
        if now and was and not (dropped and was["delisted_at"] == dropped["ended_at"]):
            now = now | {"delisted_at": was["delisted_at"]}
        if now != was and (row := now or was) and not self._dry_run:
            cell = _successor(latest, now)
            run_id, reason = (dropped["run_id"], "run_dropped") if dropped else (row["run_id"], "reextracted")
            occasion = Occasion(run_id, datetime.now(UTC), reason, salt=f"{reason} {cell.stamp}")
            await self._book.replace(site, offer_id, latest, cell, occasion)
        for run_id in sorted({*old, *new}):
            before, after = old.get(run_id), new.get(run_id)
            if before != after:
                self.counts["corrected" if before and after else "added" if after else "withdrawn"] += 1
                if not self._dry_run:
                    await self._store.offers.put_history(site, offer_id, run_id, _successor(cells.get(run_id), after))


def age_of(row: Document) -> str:
    return str(row["fetched_at"])


def _successor(cell: Cell | None, row: Document | None) -> Cell:
    """Just above what is stored and above the row's own fetch, which a writer may yet replay."""
    fetched = write_stamp(datetime.fromisoformat(row["fetched_at"])) if row else 0
    return Cell(row, max(cell.stamp if cell else 0, fetched) + 1)
