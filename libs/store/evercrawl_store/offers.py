"""Each offer's latest observation and its history, by offer and by run.

A row may hold more than users see: under `memory` and `source`, what the writer remembers of it.
"""

from collections.abc import AsyncIterator, Iterable, Iterator

from evercrawl_store.cells import Cell, Cells
from evercrawl_store.documents import Document
from evercrawl_store.journal import Journal, Note, Subject
from evercrawl_store.partition_index import PartitionIndex
from evercrawl_store.tables import (
    BATCH,
    HISTORY,
    OFFERS,
    RUN_OFFERS,
    Backend,
    Key,
    bucket_of,
    buckets,
    in_bucket,
    month_of,
)

MEMORY, SOURCE = "memory", "source"
NEW_IN_FORMAT_2 = ("image", "quantity")
_INDEXED = (
    *("site", "offer_id", "name", "brand", "sku", "gtin", "mpn", "options", "market", "seller"),
    *("price", "currency", "availability", "condition", "flags", "delisted_at"),
)


class Offers:
    def __init__(self, backend: Backend, partitions: PartitionIndex, journal: Journal, history_seconds: int) -> None:
        self._journal = journal
        self._partitions = partitions
        self._latest = Cells(backend, OFFERS)
        self._history = Cells(backend, HISTORY, history_seconds)
        self._by_run = Cells(backend, RUN_OFFERS, history_seconds)

    async def put_history(self, site: str, offer_id: str, run_id: str, cell: Cell) -> None:
        await self._partitions.add_run(site, run_id)
        await self._by_run.put(in_bucket(run_id, offer_id), cell.document and {}, cell.stamp)
        await self._history.put(_in_history(offer_id, run_id), cell.document, cell.stamp)

    async def purge_history(self, offer_id: str, run_id: str, stamp: int) -> None:
        await self._history.delete(_in_history(offer_id, run_id), stamp)
        await self._by_run.delete(in_bucket(run_id, offer_id), stamp)

    async def fetch_latest(self, site: str, offer_id: str) -> Cell | None:
        return await self._latest.fetch(in_bucket(site, offer_id))

    async def fetch_all_latest(self, site: str) -> AsyncIterator[Cell]:
        for bucket in buckets(site):
            async for _, cell in self._latest.fetch_all(bucket):
                yield cell

    async def fetch_in_run(self, offer_id: str, run_id: str) -> Cell | None:
        return await self._history.fetch(_in_history(offer_id, run_id))

    async def fetch_history(self, site: str, offer_id: str) -> dict[str, Cell]:
        """By run."""
        keys = [(offer_id, month) for month in await self._partitions.fetch_months(site)]
        return {run_id: cell for key in keys async for run_id, cell in self._history.fetch_all(key)}

    async def fetch_ids_of_run(self, run_id: str) -> AsyncIterator[str]:
        for bucket in buckets(run_id):
            async for offer_id, _ in self._by_run.fetch_all(bucket):
                yield offer_id

    async def put_latest(self, site: str, offer_id: str, cell: Cell, replaced: Document | None) -> None:
        # Format 1's writers kept no journal, so the index may lack what they stored last.
        if indexed_part(cell.document) != indexed_part(replaced) or MEMORY not in (replaced or {}):
            await self._journal.put(Note(Subject.OFFER, (site, offer_id), cell.stamp))
        await self._latest.put(in_bucket(site, offer_id), cell.document, cell.stamp)

    def latest(self, site: str | None) -> Iterator[Document]:
        return shown(self._latest.documents(None if site is None else buckets(site)))

    def named(self, site: str, offer_ids: Iterable[str]) -> Iterator[Document]:
        return shown(self._latest.documents(in_bucket(site, offer_id) for offer_id in offer_ids))

    def named_in_any_site(self, names: Iterable[tuple[str, str]]) -> Iterator[Document]:
        """By site and id."""
        return shown(self._latest.documents(in_bucket(*name) for name in names))

    def site_of(self, offer_id: str, sites: Iterable[str]) -> str | None:
        return next((row["site"] for row in self._latest.documents(in_bucket(site, offer_id) for site in sites)), None)

    def whole(self, site: str, offer_id: str) -> Document | None:
        """The stored document, including the fields that users do not see."""
        return self._latest.get(in_bucket(site, offer_id))

    def cells(self, names: Iterable[tuple[str, str]] | None = None) -> Iterator[tuple[str, Cell]]:
        """By id, for these sites and ids or for all, with those that were withdrawn."""
        return self._latest.scan(None if names is None else (in_bucket(*name) for name in names))

    def cells_of_site(self, site: str, after: str | None = None, batch: int = BATCH) -> Iterator[tuple[str, Cell]]:
        """The same, in an order that `after` can resume."""
        return self._latest.scan(buckets(site, 0 if after is None else bucket_of(after)), after=after, batch=batch)

    def history(self, site: str | None) -> Iterator[Document]:
        if site is None:
            return shown(self._history.documents())
        months = self._partitions.months(site)
        return shown(
            self._history.documents((offer_id, month) for offer_id, _ in self.cells_of_site(site) for month in months)
        )

    def history_of(self, site: str, offer_id: str, before: str | None = None) -> Iterator[tuple[str, Cell]]:
        """By run, newest first."""
        keys = [(offer_id, month) for month in self._partitions.months_back(site, before)]
        return self._history.scan(keys, after=before, descending=True)

    def keys_of_run(self, run_id: str) -> Iterator[tuple[str, Cell]]:
        """By offer. A cell's document is empty, or None if the observation was withdrawn."""
        return self._by_run.scan(buckets(run_id))

    def in_run(self, run_id: str, offer_ids: Iterable[str]) -> Iterator[Cell]:
        return (cell for _, cell in self._history.scan(_in_history(offer_id, run_id) for offer_id in offer_ids))


def shown(rows: Iterable[Document | None]) -> Iterator[Document]:
    return (public(row) for row in rows if row and not row.get(MEMORY, {}).get("is_withdrawn"))


def public(row: Document) -> Document:
    shown = {name: value for name, value in row.items() if name not in (MEMORY, SOURCE)}
    return shown | {name: row.get(name) for name in NEW_IN_FORMAT_2}


def source_url(row: Document) -> str:
    """The page that a row was read from, which may be a copy of the offer's own."""
    return str(row.get(SOURCE, {}).get("url") or row["url"])


def indexed_part(row: Document | None) -> Document | None:
    """What lists are searched, sorted and filtered by. None for an offer that they leave out."""
    if row is None or row.get(MEMORY, {}).get("is_withdrawn") or "merged_into" in row:
        return None
    return {name: row.get(name) for name in _INDEXED}


def _in_history(offer_id: str, run_id: str) -> Key:
    return offer_id, month_of(run_id), run_id
