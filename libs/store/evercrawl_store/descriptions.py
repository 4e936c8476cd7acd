"""What the observations of an offer share. Each is stored once, under a digest, and outlives those that name it.

Where history expires, descriptions belong to an era, which is part of the digest. An era is a row that expires too, so
the store's clock alone ends it. A description is kept for an era and a history's lifetime, and so is never renewed.
"""

import math
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from uuid import uuid4

from evercrawl_core.runtime.concurrency import KeyedLocks, together
from evercrawl_store.cells import Cells, fetch_rows
from evercrawl_store.tables import DESCRIPTIONS, SHELVES, Backend, Row

MAX_ERA_SECONDS = 365 * 86400
TRUSTED_SECONDS = 60  # an era is read again after this long
SPARE_SECONDS = 86400  # for a write that comes after its era has ended


class Descriptions:
    def __init__(self, backend: Backend, history_seconds: int) -> None:
        self._backend = backend
        self._history_seconds = history_seconds
        self._era_seconds = min(history_seconds, MAX_ERA_SECONDS)
        self._seconds = history_seconds and history_seconds + self._era_seconds + SPARE_SECONDS
        self._stored_eras = Cells(backend, SHELVES, self._era_seconds)
        self._eras: dict[str, str] = {}  # by site
        self._eras_read_at = -math.inf
        self._locks = KeyedLocks()

    async def era_of(self, site: str) -> str:
        if not self._history_seconds:
            return ""
        if abs(time.time() - self._eras_read_at) > TRUSTED_SECONDS:  # a monotonic clock stops while a machine sleeps
            self._eras, self._eras_read_at = {}, time.time()
        async with self._locks.of([site]):
            era = self._eras[site] = self._eras.get(site) or await self._current_era(site)
        return era

    async def put(self, offer_id: str, texts: Mapping[str, str]) -> None:
        for name, text in texts.items():
            await self._backend.put(DESCRIPTIONS, (offer_id, name), text, None, self._seconds)

    async def fetch(self, offer_id: str, names: Iterable[str]) -> list[Row]:
        found = await together(self._backend.fetch(DESCRIPTIONS, (offer_id, name)) for name in names)
        return [row for rows in found for row in rows]

    def fetch_all(self, offer_id: str) -> AsyncIterator[Row]:
        return fetch_rows(self._backend, DESCRIPTIONS, (offer_id,))

    def read(self, keys: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
        """By offer and name."""
        return {(row.value[0], row.name): row.value[1] for row in self._backend.scan(DESCRIPTIONS, keys)}

    def of_offer(self, offer_id: str) -> Iterator[str]:
        return (row.value[1] for row in self._backend.scan(DESCRIPTIONS, [(offer_id,)], batch=10))

    async def delete(self, offer_id: str, row: Row) -> None:
        """Unless it has been written again since it was read."""
        if row.stamp < time.time() * 1e6:  # a deletion with a stamp from the future would hide later writes
            await self._backend.delete(DESCRIPTIONS, (offer_id, row.name), row.stamp)

    async def _current_era(self, site: str) -> str:
        key, now = (f"era {site}", str(self._history_seconds)), time.time()
        cell = await self._stored_eras.fetch(key)
        era = cell and cell.document
        if not era or not 0 <= now - era["began"] < self._era_seconds:  # a clock that was wrong makes it last longer
            era = {"id": uuid4().hex, "began": now}
            await self._stored_eras.put(key, era)
        return str(era["id"])
