"""The sites that have had a run, which a replica reads once and then follows."""

import asyncio
import math
import time

from evercrawl_store.name_journal import Mark
from evercrawl_store.store import Store

POLL_SECONDS = 3


class SiteList:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._mark = Mark()
        self._polling = asyncio.Lock()
        self._polled_at = -math.inf
        self._known: set[str] = set()
        self.names: list[str] = []  # new ones go to its end

    async def poll(self, *, at_once: bool) -> None:
        async with self._polling:
            if at_once or time.monotonic() - self._polled_at > POLL_SECONDS:
                changed, mark = await self._store.site_journal.fetch_since(self._mark)
                new = set(await self._store.fetch_sites() if changed is None else changed) - self._known
                self._known |= new
                self.names += sorted(new)
                self._mark, self._polled_at = mark, time.monotonic()
