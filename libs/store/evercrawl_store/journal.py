"""Names the rows that are about to change, so that an index of them can follow the store.

Each writing process numbers its own notes, so there is no clock and no conditional write. A note goes in before its
row, and has the row's stamp. So a crash loses none, and a reader can tell that a row has yet to arrive.
"""

import asyncio
import json
from collections.abc import Iterator
from enum import StrEnum, auto
from itertools import islice
from typing import NamedTuple
from uuid import uuid4

from evercrawl_core.runtime.concurrency import together
from evercrawl_store.tables import JOURNAL, Backend, Key

KEPT_SECONDS = 6 * 3600
NOTES_IN_A_ROW, ROWS_IN_A_BLOCK = 200, 1000
_HEADS = "heads"


class Subject(StrEnum):
    OFFER = auto()  # by site and id
    PRODUCT = auto()  # by id
    PAIR = auto()  # a match, by the product's id, the site and the offer's id


class Note(NamedTuple):
    subject: Subject
    names: tuple[str, ...]
    stamp: int


class Journal:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._writer = uuid4().hex
        self._number = 0
        self._waiting: dict[Note, None] = {}
        self._storing = asyncio.Lock()

    async def put(self, note: Note) -> None:
        """Those of callers that wait together share a row."""
        self._waiting[note] = None
        async with self._storing:
            while note in self._waiting:
                batch = list(islice(self._waiting, NOTES_IN_A_ROW))
                self._number += 1  # also after a failure, since that row may have been stored and read
                rows = {_key(self._writer, self._number): json.dumps(batch), (_HEADS, self._writer): "{}"}
                await together(
                    self._backend.put(JOURNAL, key, value, self._number, KEPT_SECONDS) for key, value in rows.items()
                )
                for one in batch:
                    del self._waiting[one]

    def heads(self) -> dict[str, int]:
        """The last number of each writer."""
        return {row.name: row.stamp for row in self._backend.scan(JOURNAL, [(_HEADS,)])}

    def between(self, writer: str, after: int, head: int) -> Iterator[tuple[int, list[Note]]]:
        """By number. The head's own row may not be there yet."""
        blocks = (
            _key(writer, start)[:1] for start in range(after - after % ROWS_IN_A_BLOCK, head + 1, ROWS_IN_A_BLOCK)
        )
        for row in self._backend.scan(JOURNAL, blocks, after=str(_key(writer, after)[1]), batch=50):
            if row.stamp > head:  # a row before it may have come only after its place was read
                return
            notes = json.loads(row.value)
            yield row.stamp, [Note(Subject(subject), tuple(names), stamp) for subject, names, stamp in notes]


def _key(writer: str, number: int) -> Key:
    return f"{writer} {number // ROWS_IN_A_BLOCK}", f"{number:012}"
