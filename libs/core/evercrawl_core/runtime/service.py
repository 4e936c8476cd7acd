"""How a service declares itself. The cluster's runner and one machine's are both built from these declarations."""

import socket
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.backlog import BacklogOf, NoBacklog
from evercrawl_core.runtime.parsers.pool import ParserPool
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.stage import Outbox, Stages

if TYPE_CHECKING:
    from evercrawl_core.runtime.replica import Replica

A = TypeVar("A")
T = TypeVar("T")
StoreT = TypeVar("StoreT")


@dataclass(frozen=True)
class Resources(Generic[StoreT]):
    """What a runner lends to a service."""

    settings: Settings
    outbox: Outbox
    cleanup: AsyncExitStack  # runs once the service has stopped
    open_store: Callable[[], StoreT]
    live_concurrency: Callable[[], float | None] = lambda: None
    backlog_of: BacklogOf = NoBacklog
    shared_parsers: Mapping[Callable[[Any], Any], Callable[[Any], Awaitable[Any]]] = field(default_factory=dict)

    async def parser(self, function: Callable[[A], T]) -> Callable[[A], Awaitable[T]]:
        """`function`, run in a parser's process."""
        if shared := self.shared_parsers.get(function):
            return shared
        pool = await self.cleanup.enter_async_context(aclosing(ParserPool(1, [function.__module__])))
        await pool.warm_up()  # before the replica joins its group, or its partitions would wait for that
        return partial(pool.run, function)


@dataclass(frozen=True, kw_only=True)
class Service:
    name: ServiceName
    reads: tuple[Topic, ...]
    writes: tuple[Topic, ...]  # besides the dead letters, which its runner writes

    def check_output(self, topic: Topic) -> None:
        if topic not in self.writes:
            raise FatalError(f"The {self.name} wrote to {topic}, which it does not declare.")


@dataclass(frozen=True, kw_only=True)
class StageService(Service):
    """Its runner feeds its stage with the records of the topics that it reads.

    `start` imports what it needs itself, so that a process loads only the libraries of the services that it runs.
    """

    start: Callable[[Resources[Any]], Awaitable[Stages]]
    writes_the_store: bool = False
    is_off_the_ring: bool = False  # no run waits for it, so on one machine its input waits in the file


@dataclass(frozen=True, kw_only=True)
class OwnLoopService(Service):
    """It needs more than a stage: transactions, a stream processor, or an HTTP server."""

    serve: Callable[["Replica"], Awaitable[None]]
    # Opens the port of one that answers HTTP itself, given --host and --port.
    listen: Callable[[str | None, int | None, Settings], socket.socket] | None = None


@dataclass(frozen=True)
class DeclaredOutbox:
    """Holds a service to the topics that it declares."""

    service: Service
    outbox: Outbox

    def send(self, topic: Topic, record: Any) -> Awaitable[None]:
        self.service.check_output(topic)
        return self.outbox.send(topic, record)
