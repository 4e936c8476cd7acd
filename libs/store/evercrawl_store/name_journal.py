"""Names the seeds or the sites whose rows have changed, so that a process that keeps them all need not read them again.

It is apart from the journal of offers, which a busy crawl makes a thousand times longer. A note follows its row: after
a crash between the two, the record is replayed.
"""

import asyncio
import json
import math
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Generic, NamedTuple, TypeVar
from uuid import uuid4

from evercrawl_store.cells import fetch_rows
from evercrawl_store.tables import JOURNAL, Backend, Row

T = TypeVar("T")
KEPT_SECONDS = 2 * 3600
Changed = set[str] | None  # None where the reader must read everything


class Mark(NamedTuple):
    """How far a reader has got."""

    heads: Mapping[str, int] = {}  # the last number of each writer
    filled_at: float = -math.inf

    @property
    def is_old(self) -> bool:
        """A reader starts afresh now and then, since notes expire, and format 1 left none."""
        return abs(time.time() - self.filled_at) > KEPT_SECONDS / 2


class NameJournal:
    def __init__(self, backend: Backend, kind: str) -> None:
        self._backend = backend
        self._heads = f"{kind} heads"
        self._writer = f"{kind} {uuid4().hex}"
        self._number = 0
        self._next: set[str] = set()  # callers that wait together share a row
        self._storing = asyncio.Lock()

    async def note(self, names: Collection[str]) -> None:
        if not names:
            return
        self._next.update(names)
        async with self._storing:
            batch, self._next = self._next, set()
            try:
                await self._store(batch)
            except BaseException:
                self._next |= batch  # for those that still wait
                raise

    def since(self, mark: Mark) -> tuple[Changed, Mark]:
        """The new mark holds once the caller has read those rows."""
        heads = {row.name: row.stamp for row in self._backend.scan(JOURNAL, [(self._heads,)])}
        if mark.is_old:
            return None, Mark(heads, time.time())
        rows = (self._backend.scan(JOURNAL, [(writer,)], after=after) for writer, after in _moved(mark, heads))
        return _names_in(row for some in rows for row in some), mark._replace(heads=heads)

    async def fetch_since(self, mark: Mark) -> tuple[Changed, Mark]:
        heads = {row.name: row.stamp async for row in fetch_rows(self._backend, JOURNAL, (self._heads,))}
        if mark.is_old:
            return None, Mark(heads, time.time())
        rows = (fetch_rows(self._backend, JOURNAL, (writer,), after=after) for writer, after in _moved(mark, heads))
        return _names_in([row for some in rows async for row in some]), mark._replace(heads=heads)

    async def _store(self, names: set[str]) -> None:
        if names:
            self._number = number = self._number + 1
            text = json.dumps(sorted(names))
            await self._backend.put(JOURNAL, (self._writer, _name(number)), text, number, KEPT_SECONDS)
            await self._backend.put(JOURNAL, (self._heads, self._writer), "{}", number, KEPT_SECONDS)


class Followed(Generic[T]):
    """Some rows in memory, by name, for any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._mark = Mark()
        self._rows: dict[str, T] = {}

    def current(self, journal: NameJournal, read: Callable[[Changed], dict[str, T]]) -> Mapping[str, T]:
        with self._lock:
            changed, mark = journal.since(self._mark)
            if changed is None:
                self._rows = read(None)
            elif changed:
                self._rows = {name: row for name, row in self._rows.items() if name not in changed} | read(changed)
            self._mark = mark
            return self._rows


def _moved(mark: Mark, heads: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """Each writer that has new rows, and the row that they follow."""
    reached = ((writer, mark.heads.get(writer, 0)) for writer in heads)
    return ((writer, _name(number)) for writer, number in reached if heads[writer] > number)


def _names_in(rows: Iterable[Row]) -> set[str]:
    return {name for row in rows for name in json.loads(row.value)}


def _name(number: int) -> str:
    return f"{number:012}"
