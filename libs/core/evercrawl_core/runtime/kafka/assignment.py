"""A replica's hold on one partition, and the worker that lives as long as that."""

import time
from collections.abc import Callable
from typing import Protocol

from evercrawl_core.contracts.topics import Topic, partition_of
from evercrawl_core.runtime.kafka.clients import SESSION_SECONDS
from evercrawl_core.runtime.kafka.progress import Checkpoint
from evercrawl_core.runtime.message import Message
from evercrawl_core.runtime.stage import Ownership

Place = tuple[str, int]  # a topic's full name, and a partition


class Assignment(Ownership):
    """It holds for a little less than a session after it was last confirmed."""

    topic: Topic

    def __init__(self, topic: Topic, partition: int, partitions: int, fail: Callable[[BaseException], None]) -> None:
        super().__init__(time.monotonic())
        self.topic = topic
        self.partition = partition
        self._partitions = partitions
        self.inherited: Checkpoint | None = None
        self.fail = fail
        self.confirmed_at = self.since

    def holds(self, name: str) -> bool:
        return partition_of(name, self._partitions) == self.partition

    @property
    def is_confirmed(self) -> bool:
        return time.monotonic() - self.confirmed_at < SESSION_SECONDS - 1


class Reader(Protocol):
    """Takes a partition's records."""

    @property
    def held(self) -> int: ...

    @property
    def load(self) -> float:
        """At 1 it is full, and its partition is paused until half of that is done."""

    def accept(self, message: Message) -> None: ...

    def checkpoint(self) -> Checkpoint | None: ...


class Worker(Reader, Protocol):
    """Lives on the event loop."""

    async def close(self, grace: float) -> None: ...
