"""The order in which changes were stored. It needs no clock, and has no gaps, however many writers add to it.

A writer takes the next free slot with a conditional write, and so never takes one before the last is there to read.
"""

import json
from collections.abc import AsyncIterator, Iterator
from itertools import chain

from evercrawl_core.runtime.concurrency import together
from evercrawl_store.partition_index import PartitionIndex
from evercrawl_store.tables import CHANGE_LOG, Backend, Key

BLOCK_SLOTS = 100
FEW_SLOTS, BLOCKS_AT_ONCE = 20, 50
_BLOCKS = "change log"


class ChangeLog:
    """Slots count from 1, and each holds a list of texts."""

    def __init__(self, backend: Backend, partitions: PartitionIndex) -> None:
        self._backend = backend
        self._partitions = partitions

    async def fetch_head(self) -> int:
        """The last slot that is taken."""
        if (block := await self._partitions.fetch_last(_BLOCKS)) is None:
            return 0
        rows = await self._backend.fetch(CHANGE_LOG, (block,), descending=True, limit=1)
        return _head(block, rows[0].name if rows else None)

    def head(self) -> int:
        if (block := next(self._partitions.names(_BLOCKS, descending=True, batch=1), None)) is None:
            return 0
        rows = self._backend.scan(CHANGE_LOG, [(block,)], descending=True, batch=1)
        return _head(block, next((row.name for row in rows), None))

    async def append(self, entries: list[str], sites: set[str], slot: int) -> int:
        """Tries `slot` first. Returns the one that it got."""
        while True:
            await together(self._partitions.add(_group_of(site), str(_key(slot)[0])) for site in (None, *sites))
            if await self._backend.put_first(CHANGE_LOG, _key(slot), json.dumps(entries)):
                return slot
            slot = max(slot, await self.fetch_head()) + 1

    async def fetch_few(self, first: int) -> list[tuple[int, list[str]]]:
        """That slot, and some of those after it."""
        rows = await self._backend.fetch(CHANGE_LOG, _key(first)[:1], _padded(first - 1), limit=FEW_SLOTS)
        return [(int(row.name), json.loads(row.value)) for row in rows]

    async def fetch_slots(self, first: int, last: int) -> AsyncIterator[tuple[int, list[str]]]:
        for block in _blocks(first, last):
            for row in await self._backend.fetch(CHANGE_LOG, block, _padded(first - 1)):
                yield int(row.name), json.loads(row.value)

    def slots(self, first: int, site: str | None, *, descending: bool = False) -> Iterator[tuple[int, list[str]]]:
        """From `first` on, but for the blocks in which that site has no change."""
        own = str(_key(first)[0])
        later = self._partitions.names(_group_of(site), own, descending=descending, batch=BLOCKS_AT_ONCE)
        blocks = ((block,) for block in chain([own], later))
        after = _padded(first + 1 if descending else first - 1)
        for row in self._backend.scan(CHANGE_LOG, blocks, after=after, descending=descending):
            yield int(row.name), json.loads(row.value)


def _group_of(site: str | None) -> str:
    return f"{_BLOCKS} {site}" if site else _BLOCKS


def _head(block: str, last_slot: str | None) -> int:
    """A block is listed just before its first slot is written."""
    return int(last_slot) if last_slot else max(int(block) * BLOCK_SLOTS - 1, 0)


def _blocks(first: int, last: int) -> Iterator[Key]:
    return ((_padded(number),) for number in range(first // BLOCK_SLOTS, last // BLOCK_SLOTS + 1) if first <= last)


def _key(slot: int) -> Key:
    return _padded(slot // BLOCK_SLOTS), _padded(slot)


def _padded(number: int) -> str:
    return f"{number:012}"
