"""How far into the log of changes the status of their runs and seeds is known to be stored.

In a cluster that status has a topic of its own, and changes may overtake it. But the scheduler sends it before a run's
first request. So once the writer has stored what the topic held when a change was seen, what is missing will not come.
"""

import asyncio
from typing import Protocol

from evercrawl_core.errors import UnavailableError
from evercrawl_core.runtime.logs import warn_rarely
from evercrawl_store.cursors import end_of


class Backlog(Protocol):
    async def ends(self) -> dict[int, int]: ...

    async def is_stored(self, ends: dict[int, int]) -> bool: ...


class StoredStatus:
    def __init__(self, backlog: Backlog | None) -> None:
        """One machine has no backlog: it stores the status before it sends a request."""
        self._backlog = backlog
        self._asking = asyncio.Lock()
        self._awaited: tuple[str, dict[int, int]] | None = None
        self.until = end_of(0)

    async def advance(self, seen: str) -> None:
        """Towards a cursor that the log has reached. It does not wait for the writer, so ask again."""
        if self._backlog is None:
            self.until = max(self.until, seen)
        elif not self._asking.locked():
            async with self._asking:
                try:
                    # The goal stays put, or a busy topic would keep it out of reach.
                    cursor, ends = self._awaited = self._awaited or (seen, await self._backlog.ends())
                    if await self._backlog.is_stored(ends):
                        self.until, self._awaited = cursor, None
                except UnavailableError as error:
                    warn_rarely("waiting for a dependency", cause=str(error))
