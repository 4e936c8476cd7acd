"""All that the API needs of a cluster, or of one machine."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from evercrawl_core.contracts.records.corrections import CountCorrections
from evercrawl_core.contracts.records.seeds import Seed, SeedCommand
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.health import Health
from evercrawl_store.store import Store

DryRun = Callable[[Store], CountCorrections]  # the writer's, which the topology hands over


@dataclass(frozen=True)
class Gateway:
    store: Callable[[], AbstractContextManager[Store]]  # called in a request's thread
    submit: Callable[[list[Seed | SeedCommand]], Awaitable[None]]  # done once they are safe
    send: Callable[[Topic, Sequence[object]], Awaitable[None]]  # the same, for other records
    health: Health
    shared_store: Callable[[], Awaitable[Store]]  # for the server's event loop, and the only one that it may write to
    own_store: Callable[[], AbstractContextManager[Store]]  # for a thread with an event loop of its own
    dry_run: DryRun
