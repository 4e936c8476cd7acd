"""Joins the small writes that are ready at one moment, since the driver's cost is per call."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

# Past either, Cassandra warns that a batch burdens its coordinator.
MAX_WRITES, MAX_BYTES = 10, 5 * 1024
ROW_BYTES = 150  # what Cassandra counts beside a row's values


class WriteBatches:
    """No write waits for others to come, and each returns only once it is stored."""

    def __init__(self, send: Callable[[list[Any]], Coroutine[Any, Any, None]]) -> None:
        self._send = send
        self._writes: list[Any] = []
        self._size = 0
        self._sending: asyncio.Task[None]

    async def write(self, statement: Any, size: int) -> None:
        size += ROW_BYTES
        if size > MAX_BYTES:
            await self._send([statement])
            return
        if not 0 < len(self._writes) < MAX_WRITES or self._size + size > MAX_BYTES:
            self._writes, self._size = [], 0
            self._sending = asyncio.create_task(self._close_and_send(self._writes))
        self._writes.append(statement)
        self._size += size
        await asyncio.shield(self._sending)

    async def _close_and_send(self, writes: list[Any]) -> None:
        if self._writes is writes:
            self._writes = []
        await self._send(writes)
