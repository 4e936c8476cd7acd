"""Notices that Kafka was lost while the store survived, and sends the new scheduler what the store knows."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime

from evercrawl.operations.seed_restoring import send_restored
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.seeds import TYPED_SEED_PREFIX, Seed, SeedPast
from evercrawl_core.contracts.records.status import RunState, SeedState
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.runtime.concurrency import for_each
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.topic_reader import TopicReader
from evercrawl_core.seeds.markets import market_basis
from evercrawl_core.seeds.secrets import has_hidden_values
from evercrawl_scheduler.partition.changelog import changelog_topic_id
from evercrawl_store.cells import Cell
from evercrawl_store.documents import Document
from evercrawl_store.offers import State, source_url, state_of
from evercrawl_store.seed_edits import entry_of
from evercrawl_store.seeds import SeedSource
from evercrawl_store.store import Store

INTERRUPTED = "Kafka was lost during this run"


@dataclass(frozen=True)
class Recovery:
    seeds: int = 0
    without_secrets: list[str] = field(default_factory=list)


async def recover(kafka: Kafka, store: Store, keyspace: str, seconds: float) -> Recovery:
    """Safe to kill and to repeat."""
    source = await _source_of_seeds(kafka, store, keyspace, seconds)
    if not source.awaits_seeds:
        return Recovery()
    listed = list(store.seeds.valid())
    send_restored(kafka, _with_their_past(store, listed))
    await _match_everything_again(store)
    await store.seeds.put_source(replace(source, awaits_seeds=False))
    return Recovery(len(listed), sorted(one["id"] for one in listed if has_hidden_values(Seed(**entry_of(one)))))


async def _source_of_seeds(kafka: Kafka, store: Store, keyspace: str, seconds: float) -> SeedSource:
    """Stores that of today's topics. Those of another namespace are no loss, and may still be crawling."""
    topic_id, is_unused = await _state_of(kafka, seconds)
    sources = {one.topic_id: one for one in await store.seeds.fetch_sources()}
    own, earlier = sources.get(topic_id), [one for one in sources.values() if one.topic_id != topic_id]
    earlier = [one for one in earlier if not one.is_replaced]
    if own and not earlier:
        return own
    # Format 1 stored none.
    namespaces = [one.namespace for one in earlier] if sources else [keyspace] * is_unused
    if is_lost := kafka.namespace in namespaces:
        await store.runs.cancel_open(INTERRUPTED)
    generation = max((one.generation for one in sources.values()), default=0) + bool(namespaces)
    own = SeedSource(kafka.namespace, topic_id, generation, awaits_seeds=is_lost or bool(own and own.awaits_seeds))
    for source in (own, *(replace(one, is_replaced=True) for one in earlier)):
        await store.seeds.put_source(source)
    return own


async def _state_of(kafka: Kafka, seconds: float) -> tuple[str, bool]:
    """The id of the scheduler's topic, and whether no seed has ever been sent."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            with closing(TopicReader(kafka, Topic.SEEDS, "init", seconds)) as reader:
                return changelog_topic_id(kafka), reader.end_offset(0) == 0
        except (FatalError, UnavailableError) as error:  # a broker may not know of a new topic yet
            if time.monotonic() > deadline:
                raise FatalError(str(error)) from None
            await asyncio.sleep(0.2)


def _with_their_past(store: Store, listed: list[Document]) -> Iterator[tuple[Seed, SeedPast]]:
    version = max(store.seeds.highest_version(), store.runs.highest_version())
    by_site = defaultdict(list)
    for one in sorted(listed, key=lambda one: one.get("applied", 0)):  # which settles ties between their rules
        by_site[one["site"]].append(one)
    for site, seeds in by_site.items():
        runs, offers, highest = list(store.runs.newest_first(site)), {}, version
        for offer_id, cell in store.offers.cells_of_site(site):
            highest = max(highest, cell.stamp)
            if cell.document and state_of(cell.document) == State.LISTED:
                offers[offer_id] = cell.document["run_id"], cell.document["url"], source_url(cell.document)
        for one in seeds:
            seed, own = Seed(**entry_of(one)), [run for run in runs if one["id"] in run["seeds"]]
            run_ids = {run["run_id"] for run in own}
            shared = _seen_in_its_last_whole_run(store, own) if len(own) < len(runs) else set()
            urls = (urls for offer_id, (run_id, *urls) in offers.items() if run_id in run_ids or offer_id in shared)
            # Their depths are lost. At the limit they are still wanted, and lead no deeper.
            pages = {url: seed.max_depth or 1 for some in urls for url in some}
            yield seed, replace(_past_of(one, seed, own), version=highest, pages=pages)


def _seen_in_its_last_whole_run(store: Store, runs: list[Document]) -> set[str]:
    """An offer names only the run that saw it last, which may be another seed's."""
    whole = (run for run in runs if run["counts"].get(Outcome.PRODUCT) and run["state"] != RunState.CANCELLED)
    run = next(whole, None)
    return {offer_id for offer_id, _ in store.offers.keys_of_run(run["run_id"])} if run else set()


def _past_of(listed: Document, seed: Seed, runs: list[Document]) -> SeedPast:
    last = next((run for run in runs if run["run_id"] == listed["last_run_id"]), None)
    was_interrupted = listed["last_run_id"] and (last is None or last["reason"] == INTERRUPTED)
    due_at = listed["next_run_at"] and datetime.fromisoformat(listed["next_run_at"]).timestamp()
    awaits_its_first_run = listed["state"] == SeedState.PAUSED and not listed["last_run_id"]  # and lists no time
    if (was_interrupted or awaits_its_first_run) and not listed["id"].startswith(TYPED_SEED_PREFIX):
        due_at = time.time()
    return SeedPast(
        is_paused=listed["state"] == SeedState.PAUSED,
        due_at=due_at,
        last_run_id=listed["last_run_id"],
        runs=len(runs),
        markets={market_basis(seed): listed["in_market"]} if listed.get("in_market") else {},
        start_url=listed.get("start_url"),
        lacks_secrets=has_hidden_values(seed),
    )


async def _match_everything_again(store: Store) -> None:
    """The offers that the matcher had yet to read are gone. To a catalogue that is all new, it matches every offer."""

    async def renew(product: Document) -> None:
        if (cell := await store.catalog.fetch(product["id"])) and cell.document:
            await store.catalog.put(product["id"], Cell(cell.document | {"version": version}, cell.stamp + 1))

    version = await store.catalog.fetch_version() + 1
    if await for_each(store.catalog.fetch_all(), renew):
        await store.catalog.put_version(version)
