"""Joins the like reads that are ready at one moment, since the driver's and the coordinator's cost is per call."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

from evercrawl_store.tables import Key, Row, Table

MAX_READS = 20  # more would burden the coordinator, as each may be a partition on another node
Part = str | int


class Likeness(NamedTuple):
    """What the reads of one call share: all but the last part of their key."""

    table: Table
    prefix: Key
    limit: int


Read = Callable[[Likeness, list[Part]], Coroutine[Any, Any, dict[Part, list[Row]]]]


class ReadBatches:
    """No read waits for others to come, and none joins a call that has begun, so each sees all earlier writes."""

    def __init__(self, read: Read) -> None:
        self._read = read
        self._open: dict[Likeness, tuple[list[Part], asyncio.Task[dict[Part, list[Row]]]]] = {}

    async def read(self, table: Table, key: Key, limit: int) -> list[Row]:
        likeness = Likeness(table, key[:-1], limit)
        if likeness not in self._open or len(self._open[likeness][0]) >= MAX_READS:
            parts: list[Part] = []
            self._open[likeness] = parts, asyncio.create_task(self._close_and_read(likeness, parts))
        parts, reading = self._open[likeness]
        if key[-1] not in parts:
            parts.append(key[-1])
        return list((await asyncio.shield(reading)).get(key[-1], ()))

    async def _close_and_read(self, likeness: Likeness, parts: list[Part]) -> dict[Part, list[Row]]:
        if likeness in self._open and self._open[likeness][0] is parts:
            del self._open[likeness]
        return await self._read(likeness, parts)
