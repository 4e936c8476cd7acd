"""Each offer's latest observation and its history, by offer and by run."""

import unicodedata
from collections.abc import Iterable, Iterator

from evercrawl_core.stores.cells import Cell, Cells, stamp_now
from evercrawl_core.stores.documents import Document
from evercrawl_core.stores.shelves import Shelves
from evercrawl_core.stores.tables import (
    BATCH,
    HISTORY,
    LABELS,
    OFFERS,
    RUN_OFFERS,
    Backend,
    Key,
    bucket_of,
    buckets,
    in_bucket,
    month_of,
)


class Offers:
    def __init__(self, backend: Backend, shelves: Shelves, history_seconds: int) -> None:
        self._backend = backend
        self._shelves = shelves
        self._latest = Cells(backend, OFFERS)
        self._history = Cells(backend, HISTORY, history_seconds)
        self._by_run = Cells(backend, RUN_OFFERS, history_seconds)

    async def put_history(self, site: str, offer_id: str, run_id: str, cell: Cell) -> None:
        await self._shelves.add_run(site, run_id)
        await self._by_run.put(in_bucket(run_id, offer_id), cell.document and {}, cell.stamp)
        await self._history.put(_in_history(offer_id, run_id), cell.document, cell.stamp)

    async def purge_history(self, offer_id: str, run_id: str, stamp: int) -> None:
        await self._history.delete(_in_history(offer_id, run_id), stamp)
        await self._by_run.delete(in_bucket(run_id, offer_id), stamp)

    async def fetch_latest(self, site: str, offer_id: str) -> Cell | None:
        return await self._latest.fetch(in_bucket(site, offer_id))

    async def put_latest(self, site: str, offer_id: str, cell: Cell, replaced: Document | None) -> None:
        key = in_bucket(site, offer_id)
        if cell.document and (replaced is None or _label(cell.document) != _label(replaced)):
            await self._backend.put(LABELS, key, searchable(_label(cell.document)), stamp_now())
        await self._latest.put(key, cell.document, cell.stamp)

    def latest(self, site: str | None) -> Iterator[Document]:
        return self._latest.documents(None if site is None else buckets(site))

    def named(self, site: str, offer_ids: Iterable[str]) -> Iterator[Document]:
        return self._latest.documents(in_bucket(site, offer_id) for offer_id in offer_ids)

    def labels(self, site: str, after: str | None = None, batch: int = BATCH) -> Iterator[tuple[str, str]]:
        """Ids and searchable words, also of offers that were withdrawn, in an order that `after` can resume."""
        keys = buckets(site, 0 if after is None else bucket_of(after))
        return ((row.name, row.value) for row in self._backend.scan(LABELS, keys, after=after, batch=batch))

    def history(self, site: str | None) -> Iterator[Document]:
        if site is None:
            return self._history.documents()
        months = self._shelves.months(site)
        return self._history.documents((offer_id, month) for offer_id, _ in self.labels(site) for month in months)

    def history_of(self, site: str, offer_id: str, before: str | None = None) -> Iterator[tuple[str, Cell]]:
        """By run, newest first."""
        keys = [(offer_id, month) for month in self._shelves.months_back(site, before)]
        return self._history.scan(keys, after=before, descending=True)

    def keys_of_run(self, run_id: str) -> Iterator[tuple[str, Cell]]:
        """By offer. A cell's document is empty, or None if the observation was withdrawn."""
        return self._by_run.scan(buckets(run_id))

    def in_run(self, run_id: str, offer_ids: Iterable[str]) -> Iterator[Cell]:
        return (cell for _, cell in self._history.scan(_in_history(offer_id, run_id) for offer_id in offer_ids))


def searchable(text: str) -> str:
    """With no letter case and no accents."""
    return "".join(one for one in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(one))


def _label(row: Document) -> str:
    return " ".join(
        filter(None, (*(row[name] for name in ("name", "brand", "sku", "gtin", "mpn")), *row["options"].values()))
    )


def _in_history(offer_id: str, run_id: str) -> Key:
    return offer_id, month_of(run_id), run_id
