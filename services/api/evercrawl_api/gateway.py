"""All that the API needs of a cluster, or of one machine."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from evercrawl_core.contracts.records.seeds import Seed, SeedCommand
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.health import Health
from evercrawl_store.store import Store


@dataclass(frozen=True)
class Gateway:
    store: Callable[[], AbstractContextManager[Store]]  # called in a request's thread
    submit: Callable[[list[Seed | SeedCommand]], Awaitable[None]]  # done once they are safe
    send: Callable[[Topic, Sequence[object]], Awaitable[None]]  # the same, for other records
    health: Health
