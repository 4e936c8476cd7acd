"""A table whose values are JSON documents."""

import json
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass

from evercrawl_store.documents import Document
from evercrawl_store.tables import BATCH, Backend, Key, Row, Table


@dataclass(frozen=True)
class Cell:
    document: Document | None  # None where it was withdrawn
    stamp: int


class Cells:
    def __init__(self, backend: Backend, table: Table, seconds: int = 0) -> None:
        self._backend = backend
        self._table = table
        self._seconds = seconds

    async def put(self, key: Key, document: Document | None, stamp: int | None = None) -> None:
        await self._backend.put(self._table, key, json.dumps(document, ensure_ascii=False), stamp, self._seconds)

    async def delete(self, key: Key, stamp: int) -> None:
        await self._backend.delete(self._table, key, stamp)

    async def fetch(self, key: Key) -> Cell | None:
        return next(map(_cell, await self._backend.fetch(self._table, key)), None)

    async def fetch_all(
        self, partition: Key, batch: int = BATCH, *, descending: bool = False
    ) -> AsyncIterator[tuple[str, Cell]]:
        async for row in fetch_rows(self._backend, self._table, partition, batch, descending=descending):
            yield row.name, _cell(row)

    def scan(
        self,
        keys: Iterable[Key] | None = None,
        *,
        after: str | None = None,
        descending: bool = False,
        batch: int = BATCH,
    ) -> Iterator[tuple[str, Cell]]:
        rows = self._backend.scan(self._table, keys, after=after, descending=descending, batch=batch)
        return ((row.name, _cell(row)) for row in rows)

    def documents(self, keys: Iterable[Key] | None = None) -> Iterator[Document]:
        return filter(None, (json.loads(row.value) for row in self._backend.scan(self._table, keys)))

    def get(self, key: Key) -> Document | None:
        return next(self.documents([key]), None)


async def fetch_rows(
    backend: Backend,
    table: Table,
    partition: Key,
    batch: int = BATCH,
    after: str | None = None,
    *,
    descending: bool = False,
) -> AsyncIterator[Row]:
    while True:
        rows = await backend.fetch(table, partition, after, descending=descending, limit=batch)
        for row in rows:
            yield row
        if len(rows) < batch:
            return
        after = rows[-1].name


def _cell(row: Row) -> Cell:
    return Cell(json.loads(row.value), row.stamp)
