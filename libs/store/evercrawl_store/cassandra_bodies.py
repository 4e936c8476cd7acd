"""Reads the bodies that shops have answered 304 for. Nothing waits for Cassandra: a miss only costs a request."""

import asyncio
import time

from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.settings import Settings
from evercrawl_store.store import Store

READ_SECONDS = 3
REST_SECONDS = 10


class CassandraBodies:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._connecting: asyncio.Future[Store] | None = None
        self._resting_until = 0.0

    async def __call__(self, digest: str) -> bytes | None:
        if self._settings.cassandra is None or time.monotonic() < self._resting_until:
            return None
        if self._connecting is None or (self._connecting.done() and self._connecting.exception()):
            self._connecting = asyncio.ensure_future(asyncio.to_thread(self._connect))
        try:
            async with asyncio.timeout(READ_SECONDS):
                store = await asyncio.shield(self._connecting)
                return await asyncio.to_thread(store.pages.packed_body, digest)
        except (FatalError, TimeoutError) as error:
            if time.monotonic() >= self._resting_until:
                log.warning("stored pages are out of reach; they will be requested whole", cause=str(error))
            self._resting_until = time.monotonic() + REST_SECONDS
            return None

    def _connect(self) -> Store:
        from evercrawl_store.cassandra import cassandra_store

        return cassandra_store(self._settings)
