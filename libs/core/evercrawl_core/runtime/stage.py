"""What a service hands to the code that feeds it, be that Kafka's consumer loop or the embedded ring."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import BadRecordError, FatalError, UnavailableError
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.logs import log, warn_rarely

T = TypeVar("T")
TEND_SECONDS = 1.0


class Outbox(Protocol):
    def send(self, topic: Topic, record: Any) -> Awaitable[None]:
        """Done once the record is safe. Records with one key keep the order of the calls."""


class Ownership:
    """A replica's hold on one partition."""

    topic: Topic | None = None  # None on one machine, where one stage gets all that its service reads

    def __init__(self, since: float) -> None:
        self.since = since  # on the monotonic clock
        self.is_ending = False
        self.on_ending: list[Callable[[], None]] = []

    def end(self, *, is_lost: bool) -> None:
        """What is handed back without a commit would be done twice: by the next owner, and as a new request."""
        self.is_ending = True
        for callback in () if is_lost else self.on_ending:
            callback()

    def holds(self, name: str) -> bool:
        """Whether the records of this site or rule come here, in a topic that is partitioned by it."""
        return True

    @property
    def is_confirmed(self) -> bool:
        """False where another replica may have taken over without this one knowing it."""
        return True


@dataclass(frozen=True)
class Stage:
    handle: Callable[[Any], Awaitable[None]]
    # With no kinds, `handle` gets the message as it came.
    accepts: tuple[type, ...]
    concurrency: int
    # Gives an outcome to the request of a bad record, so that its run can end.
    on_bad: Callable[[Ticket, str], Awaitable[None]] | None = None
    # Such a record is handled alone: after all before it in its partition, and before all after it.
    is_barrier: Callable[[Any], bool] = lambda _record: False
    # The same, but only among the records with its key, so that one site holds up no other.
    is_key_barrier: Callable[[Any], bool] = lambda _record: False
    # Such a record skips the service's main work, so its success does not show that a release is sound.
    is_trivial: Callable[[Any], bool] = lambda _record: False
    close: Callable[[], Awaitable[None]] | None = None
    max_held: int = 500
    # Work that no record asks for, called every TEND_SECONDS. Given True, it finishes what it can: a command is ending.
    tend: Callable[[bool], Awaitable[None]] | None = None
    # Reads a value that is not Avro, in the topics that take such.
    read_text: Mapping[Topic, Callable[[bytes], Any]] = field(default_factory=dict)


Stages = Stage | Callable[[Ownership], Stage]  # one for all partitions, or one for each


def stage_for(stages: Stages, ownership: Ownership) -> Stage:
    return stages if isinstance(stages, Stage) else stages(ownership)


async def tend_once(stage: Stage, topic: Topic, *, is_last: bool) -> None:
    """There is no record to blame for a failure."""
    if tend := stage.tend:
        try:
            await persevere(topic, lambda: tend(is_last))
        except BadRecordError as error:
            raise FatalError(f"The work on {topic} failed: {error}") from error


async def persevere(topic: Topic, work: Callable[[], Awaitable[T]]) -> T:
    """Waits out a dependency that is down. Any other failure that is not fatal blames the record."""
    pause = 0.1
    while True:
        try:
            return await work()
        except UnavailableError as error:
            metrics.RETRIES.labels(topic).inc()
            warn_rarely("waiting for a dependency", cause=str(error))
        except (BadRecordError, FatalError):
            raise
        except Exception as error:
            log.exception("handler failed")
            raise BadRecordError(f"{type(error).__name__}: {error}") from error
        await asyncio.sleep(pause)
        pause = min(pause * 2, 2)
