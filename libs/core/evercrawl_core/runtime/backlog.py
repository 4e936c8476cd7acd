"""What a service has yet to handle of a topic. Another service can wait for it by offsets, and needs no clock."""

from collections.abc import Callable
from typing import Protocol

from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic

Ends = dict[int, int]  # offsets, by partition


class Backlog(Protocol):
    async def ends(self) -> Ends:
        """Of all that has been sent so far."""

    async def is_done(self, ends: Ends) -> bool:
        """Whether the service has handled all before these, and has sent what came of it."""


BacklogOf = Callable[[ServiceName, Topic], Backlog]


class NoBacklog:
    """Of a topic whose records are handled as they are sent."""

    def __init__(self, _service: ServiceName, _topic: Topic) -> None:
        pass

    async def ends(self) -> Ends:
        return {}

    async def is_done(self, ends: Ends) -> bool:
        return True
