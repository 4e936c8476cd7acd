"""How far into the log of changes it is known that what belongs to them has been stored.

A change may overtake its run's status, or its offer's match. But the record that brings either was sent before the
change was stored. So once all that its topic held has been handled, what is still missing will not come.
"""

import asyncio

from evercrawl_core.errors import UnavailableError
from evercrawl_core.runtime.backlog import Backlog, Ends
from evercrawl_core.runtime.logs import warn_rarely
from evercrawl_store.cursors import end_of


class Watermark:
    def __init__(self, *way: Backlog) -> None:
        """`way` has the backlogs through which such a record goes, in turn."""
        self._way = way
        self._asking = asyncio.Lock()
        # A goal stays put until it is reached, or a busy topic would keep it out of reach.
        self._goal = self.until = end_of(0)
        self._ahead: list[Backlog] = []
        self._ends: Ends | None = None  # of the first of those

    async def advance(self, seen: str) -> None:
        """Towards a cursor that the log has reached. It waits for no service, so ask again."""
        if self._asking.locked():
            return
        async with self._asking:
            if not self._ahead:
                self._goal, self._ahead = seen, list(self._way)
            try:
                while self._ahead:
                    if self._ends is None:
                        self._ends = await self._ahead[0].ends()
                    if not await self._ahead[0].is_done(self._ends):
                        return
                    self._ahead, self._ends = self._ahead[1:], None
                self.until = self._goal
            except UnavailableError as error:
                warn_rarely("waiting for a dependency", cause=str(error))
