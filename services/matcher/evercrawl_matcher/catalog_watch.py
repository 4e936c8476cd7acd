"""Keeps one replica's index of the catalogue up to date, without building it anew for each part of an upload."""

import math
import time

from evercrawl_matcher.indexed_catalog import IndexedCatalog
from evercrawl_store.store import Store

POLL_SECONDS = 0.5
QUIET_SECONDS, MAX_WAIT_SECONDS = 1.5, 300


class CatalogWatch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._catalog: IndexedCatalog | None = None
        self._latest = 0
        self._polled_at = self._edited_at = self._adopted_at = -math.inf
        self.version = 0  # that offers are matched against

    async def poll(self, *, at_once: bool = False) -> None:
        now = time.monotonic()
        if at_once or now - self._polled_at > POLL_SECONDS:
            self._polled_at = now
            if (latest := await self._store.catalog.fetch_version()) != self._latest:
                self._latest, self._edited_at = latest, now
            is_due = now - self._edited_at > QUIET_SECONDS or now - self._adopted_at > MAX_WAIT_SECONDS
            if at_once or is_due:
                self.version, self._adopted_at = self._latest, now

    async def catalog(self) -> IndexedCatalog:
        if self._catalog is None or self._catalog.version != self.version:
            self._catalog = None  # or two would be in memory
            self._catalog = await IndexedCatalog.load(self._store, self.version)
        return self._catalog
