"""Puts each record where it belongs in the store."""

from collections.abc import Awaitable, Callable
from typing import Any

from evercrawl_core.records import Observation, Page, RunState, RunStatus, SeedReceipt, SeedStatus, UrlOutcome
from evercrawl_core.stage import Stage
from evercrawl_core.stores.store import Store


def writer_stage(store: Store) -> Stage:
    writes: dict[type, Callable[[Any], Awaitable[None]]] = {
        Observation: store.put_observation,
        RunStatus: store.put_run,
        SeedStatus: store.put_seed,
        SeedReceipt: store.put_receipt,
        UrlOutcome: store.put_outcome,
        Page: store.put_page,
    }
    return Stage(
        lambda record: writes[type(record)](record),
        accepts=tuple(writes),
        concurrency=32,
        is_barrier=_ends_a_run,
        max_held=2000,
    )


def _ends_a_run(record: object) -> bool:
    """Whoever sees a final state must find all of the run's offers."""
    return isinstance(record, RunStatus) and record.state != RunState.RUNNING
