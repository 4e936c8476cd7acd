"""Delists an offer once two complete runs have asked for its page, and found it gone."""

import asyncio
from collections.abc import Awaitable
from datetime import datetime

from evercrawl_core.outcomes import Outcome
from evercrawl_core.stores.cells import Cell
from evercrawl_core.stores.documents import Document
from evercrawl_core.stores.store import Store
from evercrawl_writer.changes import Occasion
from evercrawl_writer.offer_book import OfferBook

MISSES = 2
AT_ONCE = 32
_REASONS = {Outcome.NOT_FOUND: "not_found", Outcome.NO_PRODUCT: "no_product", Outcome.PRODUCT: "not_on_page"}


async def delist_the_missing(store: Store, book: OfferBook, run: Document) -> None:
    """For a run that ended complete. It is safe to repeat."""
    emptied = sum([one["outcome"] == Outcome.NO_PRODUCT async for one in store.absences.of_run(run["run_id"])])
    # Where more pages lost their product than have one, a redesign or a soft block is the likelier cause.
    is_misread = emptied > run["counts"].get(Outcome.PRODUCT, 0)
    waiting: dict[str, Document] = {}

    def settle() -> Awaitable[object]:
        return asyncio.gather(*(_miss(store, book, run, *waiting.popitem()) for _ in range(len(waiting))))

    async for absence in store.absences.of_run(run["run_id"]):
        for offer_id in () if is_misread and absence["outcome"] == Outcome.NO_PRODUCT else absence["offer_ids"]:
            waiting[offer_id] = absence
            if len(waiting) == AT_ONCE:
                await settle()
    if waiting:
        await settle()


async def _miss(store: Store, book: OfferBook, run: Document, offer_id: str, absence: Document) -> None:
    latest = await store.offers.fetch_latest(run["site"], offer_id)
    if latest is None or (row := latest.document) is None or row["delisted_at"] or row["market"] != absence["market"]:
        return
    if row["fetched_at"] >= run["started_at"] or row["run_id"] == run["run_id"]:
        return  # it has only moved to another page
    await store.absences.put_miss(offer_id, run)
    if await store.absences.misses_since(offer_id, row["fetched_at"]) >= MISSES:
        occasion = Occasion(run["run_id"], datetime.fromisoformat(run["ended_at"]), _REASONS.get(absence["outcome"]))
        delisted = Cell(row | {"delisted_at": run["ended_at"]}, latest.stamp + 1)
        await book.replace(run["site"], offer_id, latest, delisted, occasion)
