"""Each offer's latest observation, and its history."""

from collections.abc import AsyncIterator, Iterable, Iterator

import orjson

from evercrawl_store.cells import Cell, fetch_rows
from evercrawl_store.documents import Document
from evercrawl_store.history import History
from evercrawl_store.journal import Journal, Note, Subject
from evercrawl_store.offers import MEMORY, as_json, descriptions_in, indexed_part, latest_columns, shown
from evercrawl_store.partition_index import PartitionIndex
from evercrawl_store.tables import BATCH, OFFERS, Backend, Key, Row, bucket_of, buckets, in_bucket


class Offers:
    def __init__(self, backend: Backend, partitions: PartitionIndex, journal: Journal, history_seconds: int) -> None:
        self._backend = backend
        self._partitions = partitions
        self._journal = journal
        self._history = history = History(backend, partitions, history_seconds)
        self.parts_of, self.put_history = history.parts_of, history.put
        self.fetch_in_run, self.fetch_history = history.fetch, history.fetch_all
        self.fetch_ids_of_run, self.keys_of_run = history.fetch_ids_of_run, history.keys_of_run
        self.in_run, self.history_of = history.in_run, history.of_offer

    async def purge_history(self, offer_id: str, run_id: str, stamp: int) -> None:
        """With the descriptions that are then unused. The next run may repeat those of the latest row, so they stay."""
        purged = await self._history.purge(offer_id, run_id, stamp)
        if not purged or not purged.names:
            return
        cell = await self.fetch_latest(purged.site, offer_id)
        latest = (cell and cell.document) or {}
        kept = descriptions_in(latest)
        # Looking for all that are unused takes the whole history, so it waits until there may be one.
        if latest.get("run_id") == run_id or await self._history.unused(
            purged.site, offer_id, {*purged.names} - {*kept}
        ):
            await self._history.purge_unused(purged.site, offer_id, but=kept)

    async def fetch_latest(self, site: str, offer_id: str) -> Cell | None:
        return next(map(_cell, await self._backend.fetch(OFFERS, in_bucket(site, offer_id))), None)

    async def fetch_all_latest(self, site: str) -> AsyncIterator[Cell]:
        for bucket in buckets(site):
            async for row in fetch_rows(self._backend, OFFERS, bucket):
                yield _cell(row)

    async def put_latest(self, site: str, offer_id: str, cell: Cell, replaced: Document | None) -> None:
        # Format 1's writers kept no journal, so the index may lack what they stored last.
        if indexed_part(cell.document) != indexed_part(replaced) or MEMORY not in (replaced or {}):
            await self._journal.put(Note(Subject.OFFER, (site, offer_id), cell.stamp))
        text, typed = as_json(cell.document), latest_columns(cell.document)
        await self._backend.put(OFFERS, in_bucket(site, offer_id), text, cell.stamp, 0, typed)

    def latest(self, site: str | None) -> Iterator[Document]:
        return shown(self._documents(None if site is None else buckets(site)))

    def named(self, site: str, offer_ids: Iterable[str]) -> Iterator[Document]:
        return shown(self._documents(in_bucket(site, offer_id) for offer_id in offer_ids))

    def named_in_any_site(self, names: Iterable[tuple[str, str]]) -> Iterator[Document]:
        """By site and id."""
        return shown(self._documents(in_bucket(*name) for name in names))

    def site_of(self, offer_id: str) -> str | None:
        """Where its history does not tell, each site is asked. An index would slow every write of a price."""
        if (site := self._history.site_of(offer_id)) and self.whole(site, offer_id):
            return site
        sites = self._partitions.sites()
        return next((row["site"] for row in self._documents(in_bucket(site, offer_id) for site in sites)), None)

    def whole(self, site: str, offer_id: str) -> Document | None:
        """The stored document, including the fields that users do not see."""
        return next(self._documents([in_bucket(site, offer_id)]), None)

    def cells(self, names: Iterable[tuple[str, str]] | None = None) -> Iterator[tuple[str, Cell]]:
        """By id, for these sites and ids or for all, with those that were withdrawn."""
        rows = self._backend.scan(OFFERS, None if names is None else (in_bucket(*name) for name in names))
        return ((row.name, _cell(row)) for row in rows)

    def cells_of_site(self, site: str, after: str | None = None, batch: int = BATCH) -> Iterator[tuple[str, Cell]]:
        """The same, in an order that `after` can resume."""
        keys = buckets(site, 0 if after is None else bucket_of(after))
        return ((row.name, _cell(row)) for row in self._backend.scan(OFFERS, keys, after=after, batch=batch))

    def history(self, site: str | None, start: str | None = None, end: str | None = None) -> Iterator[Document]:
        """What was fetched from `start` until just before `end`."""
        offer_ids = (row.name for row in self._backend.scan(OFFERS, buckets(site))) if site else ()
        return self._history.between(site, offer_ids, start, end)

    def _documents(self, keys: Iterable[Key] | None) -> Iterator[Document]:
        return filter(None, (orjson.loads(row.value) for row in self._backend.scan(OFFERS, keys)))


def _cell(row: Row) -> Cell:
    return Cell(orjson.loads(row.value), row.stamp)
