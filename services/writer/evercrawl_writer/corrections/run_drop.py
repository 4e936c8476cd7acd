"""Takes a run back: its observations, and what it found gone."""

from collections.abc import AsyncIterator

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.corrections import RunDrop
from evercrawl_core.contracts.records.status import RunState
from evercrawl_core.runtime.concurrency import for_each
from evercrawl_store.documents import Document, rfc3339
from evercrawl_store.offers import SOURCE
from evercrawl_store.store import Store
from evercrawl_writer.corrections.revision import RefusedError, Revision, make_latest
from evercrawl_writer.delisting import MISSES_TO_DELIST, is_stale
from evercrawl_writer.offer_repository import OfferRepository
from evercrawl_writer.offers.changes import ChangeContext
from evercrawl_writer.offers.known_offer import STALE, KnownOffer


async def drop_run(repository: OfferRepository, drop: RunDrop) -> int:
    """Returns how many observations it withdrew."""
    store, withdrawn = repository.store, 0
    runs = {run["run_id"]: run for run in await store.runs.fetch_all(drop.site)}
    if (run := runs.get(drop.run_id)) is None or run["state"] == RunState.RUNNING:
        raise RefusedError(f"Run {drop.run_id} has not ended.")
    dropped = {run_id for run_id, one in runs.items() if one["dropped_at"]} | {drop.run_id}
    context = ChangeContext(drop.run_id, drop.at, "run_dropped", salt=drop.id)

    async def without_it(offer: KnownOffer) -> Revision:
        revision = await Revision.of(store, offer)
        for run_id in dropped & revision.rows.keys():
            revision.put(run_id, None)
        return revision

    async def check(offer_id: str) -> None:
        async with repository.opened(drop.site, [offer_id]) as offers:
            for offer in offers:
                is_its_latest = offer.row["run_id"] == drop.run_id and not offer.memory.is_withdrawn
                if is_its_latest and offer.memory.first_run not in dropped and not (await without_it(offer)).rows:
                    raise RefusedError(
                        f"Run {drop.run_id} is not dropped: the earlier prices of offers such as {offer_id} "
                        "were purged or have expired, so they could not be put back. A new run replaces its prices."
                    )

    async def take_back(offer_id: str) -> None:
        nonlocal withdrawn
        async with repository.opened(drop.site, [offer_id]) as offers:
            for offer in offers:
                cell = await store.offers.fetch_in_run(offer_id, drop.run_id)
                is_its_latest = offer.row["run_id"] == drop.run_id and not offer.memory.is_withdrawn
                withdrawn += is_its_latest or bool(cell and cell.document)
                revision = await without_it(offer) if is_its_latest or (cell and cell.document) else None
                delisted_at = _delisted_without(offer, run)
                if revision and is_its_latest:
                    revision.settle(context, delisted_at or offer.row.get(SOURCE, {}).get("relisted"))
                elif delisted_at != offer.row["delisted_at"]:
                    make_latest(offer, offer.row, context, delisted_at)
                offer.flag(STALE, is_set=is_stale(offer))
            await repository.save(offers)

    if await _has_lost_history(store, [one for run_id, one in runs.items() if run_id not in dropped]):
        await for_each(_concerned(store, run), check)
    await store.runs.mark_dropped(drop.site, drop.run_id, str(rfc3339(drop.at)))
    await for_each(_concerned(store, run), take_back)
    await store.archive_marks.put(drop.site, drop.run_id, None)
    return withdrawn


def _delisted_without(offer: KnownOffer, run: Document) -> str | None:
    """Also forgets what the run found of it."""
    memory, delisted_at = offer.memory, offer.row["delisted_at"]
    was_missed = memory.misses.pop(run["run_id"], None) is not None or delisted_at == run["ended_at"]
    memory.silences = [run_id for run_id in memory.silences if run_id != run["run_id"]]
    return None if was_missed and len(memory.misses) < MISSES_TO_DELIST and not memory.merged_into else delisted_at


async def _concerned(store: Store, run: Document) -> AsyncIterator[str]:
    """The ids of the offers that the run touched. An id may repeat."""
    async for offer_id in store.offers.fetch_ids_of_run(run["run_id"]):
        yield offer_id
    async for cell in store.offers.fetch_all_latest(run["site"]):
        if cell.document:
            offer = KnownOffer.load(cell.document, cell.stamp)
            run_ids = (offer.row["run_id"], *offer.memory.misses, *offer.memory.silences)
            if run["run_id"] in run_ids or offer.row["delisted_at"] == run["ended_at"]:
                yield offer.id


async def _has_lost_history(store: Store, runs: list[Document]) -> bool:
    """History goes oldest first."""
    with_offers = [run for run in runs if run["counts"].get(Outcome.PRODUCT)]
    oldest = min(with_offers, key=lambda run: run["started_at"], default=None)
    return oldest is not None and await anext(store.offers.fetch_ids_of_run(oldest["run_id"]), None) is None
