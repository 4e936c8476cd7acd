"""Puts each record where it belongs in the store."""

from collections.abc import Awaitable, Callable
from typing import Any

from evercrawl_core.records import (
    Absence,
    Observation,
    Page,
    RunState,
    RunStatus,
    SeedReceipt,
    SeedStatus,
    UrlOutcome,
)
from evercrawl_core.stage import Stage
from evercrawl_core.stores.documents import run_document
from evercrawl_core.stores.store import Store
from evercrawl_writer.delisting import delist_the_missing
from evercrawl_writer.offer_book import OfferBook, Publish


def writer_stage(store: Store, publish: Publish | None = None) -> Stage:
    book = OfferBook(store, publish)

    async def put_run(run: RunStatus) -> None:
        if run.state == RunState.COMPLETE:
            await delist_the_missing(store, book, run_document(run))
        await store.runs.put(run)

    writes: dict[type, Callable[[Any], Awaitable[None]]] = {
        Observation: book.observe,
        Absence: store.absences.put,
        RunStatus: put_run,
        SeedStatus: store.seeds.put,
        SeedReceipt: store.seeds.put_receipt,
        UrlOutcome: store.pages.put_outcome,
        Page: store.pages.put,
    }
    return Stage(
        lambda record: writes[type(record)](record),
        accepts=tuple(writes),
        concurrency=32,
        is_barrier=_ends_a_run,
        max_held=2000,
    )


def _ends_a_run(record: object) -> bool:
    """Whoever sees a final state must find all of the run's offers and changes."""
    return isinstance(record, RunStatus) and record.state != RunState.RUNNING
