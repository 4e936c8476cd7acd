"""An observation for each offer and run, which can be read by offer, by run and by time."""

from collections.abc import AsyncIterator, Collection, Iterable, Iterator
from itertools import chain, groupby, islice, takewhile

import orjson

from evercrawl_store.cells import Cell, Cells, fetch_rows
from evercrawl_store.descriptions import Descriptions
from evercrawl_store.documents import Document
from evercrawl_store.observations import WITHDRAWN, Observation, Parts, parts_of, whole
from evercrawl_store.offers import history_columns, shown
from evercrawl_store.partition_index import PartitionIndex
from evercrawl_store.tables import (
    BATCH,
    BUCKETS,
    HISTORY,
    RUN_OFFERS,
    SHELVES,
    Backend,
    Key,
    Row,
    buckets,
    in_bucket,
    month_of,
)

HAS_HOURS = ("upgrade", "history")  # this row of `shelves` says that the hours of format 1's runs are listed too
MAX_KEPT_CHARACTERS = 8_000_000  # of descriptions, in one listing
_HOUR = len("2027-01-31T23")


class History:
    def __init__(self, backend: Backend, partitions: PartitionIndex, seconds: int) -> None:
        self._backend = backend
        self._partitions = partitions
        self._seconds = seconds
        self._by_run = Cells(backend, RUN_OFFERS)
        self._descriptions = Descriptions(backend, seconds)

    async def parts_of(self, site: str, row: Document | None) -> Parts:
        return parts_of(row, await self._descriptions.era_of(site)) if row else Parts()

    async def put(
        self, site: str, offer_id: str, run_id: str, cell: Cell, parts: Parts, stored: Collection[str] | None
    ) -> None:
        """`stored` names the descriptions that the offer's latest row remembers. It is None for a new offer."""
        await self._partitions.add_run(site, run_id)
        if cell.document:
            await self._partitions.add(*hour_key(site, run_id, cell.document["fetched_at"]))
        new = {name: text for name, text in parts.descriptions.items() if name not in (stored or ())}
        await self._descriptions.put(offer_id, new)
        mark, typed = "{}" if cell.document else WITHDRAWN, history_columns(site, cell.document)
        await self._backend.put(RUN_OFFERS, in_bucket(run_id, offer_id), mark, cell.stamp, self._seconds)
        await self._backend.put(HISTORY, _key(offer_id, run_id), parts.document, cell.stamp, self._seconds, typed)
        if stored is not None:  # a purge may have found them unused just before that
            await self._descriptions.put(offer_id, new)

    async def purge(self, offer_id: str, run_id: str, stamp: int) -> Observation | None:
        """Returns what it found. Its descriptions stay."""
        rows = await self._backend.fetch(HISTORY, _key(offer_id, run_id))
        await self._backend.delete(HISTORY, _key(offer_id, run_id), stamp)
        await self._by_run.delete(in_bucket(run_id, offer_id), stamp)
        return _observation(rows[0]) if rows else None

    async def unused(self, site: str, offer_id: str, names: Iterable[str]) -> set[str]:
        """Those of these descriptions that no observation has."""
        left, rows = set(names), self._fetch_rows(site, offer_id)
        while left and (row := await anext(rows, None)):
            left.difference_update(_observation(row).names)
        return left

    async def purge_unused(self, site: str, offer_id: str, but: Collection[str]) -> None:
        """The descriptions are read before the history, so that one that is written meanwhile outranks its deletion."""
        stored = {row.name: row async for row in self._descriptions.fetch_all(offer_id) if row.name not in but}
        for name in await self.unused(site, offer_id, stored):
            await self._descriptions.delete(offer_id, stored[name])

    async def fetch(self, offer_id: str, run_id: str) -> Cell | None:
        rows = await self._backend.fetch(HISTORY, _key(offer_id, run_id))
        return (await self._fetch_cells(offer_id, rows)).get(run_id)

    async def fetch_all(self, site: str, offer_id: str) -> dict[str, Cell]:
        """By run."""
        return await self._fetch_cells(offer_id, [row async for row in self._fetch_rows(site, offer_id)])

    async def fetch_ids_of_run(self, run_id: str) -> AsyncIterator[str]:
        for bucket in buckets(run_id):
            async for offer_id, _ in self._by_run.fetch_all(bucket):
                yield offer_id

    def of_offer(self, site: str, offer_id: str, before: str | None = None) -> Iterator[tuple[str, Cell]]:
        """By run, newest first."""
        keys = [(offer_id, month) for month in self._partitions.months_back(site, before)]
        return self.cells(self._backend.scan(HISTORY, keys, after=before, descending=True))

    def site_of(self, offer_id: str) -> str | None:
        """None also for an offer that only format 1 has seen, or whose history has expired."""
        return next(
            filter(None, (orjson.loads(one).get("site") for one in self._descriptions.of_offer(offer_id))), None
        )

    def keys_of_run(self, run_id: str) -> Iterator[tuple[str, Cell]]:
        """By offer. A cell's document is empty, or None if the observation was withdrawn."""
        return self._by_run.scan(buckets(run_id))

    def in_run(self, run_id: str, offer_ids: Iterable[str]) -> Iterator[Cell]:
        rows = self._backend.scan(HISTORY, (_key(offer_id, run_id) for offer_id in offer_ids))
        return (cell for _, cell in self.cells(rows))

    def between(
        self, site: str | None, offer_ids: Iterable[str], start: str | None, end: str | None
    ) -> Iterator[Document]:
        """Each offer's runs are in order. `offer_ids` are the site's, and are read only where there is no span."""
        if (start or end) and any(self._backend.scan(SHELVES, [HAS_HOURS])):
            sites = [site] if site else self._partitions.sites()
            rows: Iterator[Row] = chain.from_iterable(
                self._rows_of_runs(self._runs_between(one, start, end)) for one in sites
            )
        elif site:
            months = self._partitions.months(site)
            rows = self._backend.scan(HISTORY, ((one, month) for one in offer_ids for month in months))
        else:
            rows = self._backend.scan(HISTORY)
        documents = shown(cell.document for _, cell in self.cells(rows))
        return (row for row in documents if (start or "") <= row["fetched_at"] < (end or "~"))

    def cells(self, rows: Iterator[Row]) -> Iterator[tuple[str, Cell]]:
        """By run. It reads few rows ahead at first, for a reader that wants only a page."""
        texts: dict[str, dict[str, str]] = {}  # by offer and name
        size, count = 0, 16
        while some := [(row, _observation(row)) for row in islice(rows, count)]:
            if size > MAX_KEPT_CHARACTERS:
                texts, size = {}, 0
            keys = {(one.offer_id, name) for _, one in some for name in one.names}
            missing = (key for key in keys if key[1] not in texts.get(key[0], ()))
            for (offer_id, name), text in self._descriptions.read(missing).items():
                texts.setdefault(offer_id, {})[name] = text
                size += len(text)
            for row, one in some:
                if cell := _cell(row, one, texts.get(one.offer_id, {})):
                    yield row.name, cell
            count = min(2 * count, BATCH)

    def _runs_between(self, site: str, start: str | None, end: str | None) -> list[str]:
        """Those that fetched in the hours of the span."""
        hours = self._partitions.names(_hours_group(site), start and start[:_HOUR])
        within = takewhile(lambda name: end is None or f"{name[:_HOUR]}:00:00.000Z" < end, hours)
        return sorted({name[_HOUR + 1 :] for name in within})

    def _rows_of_runs(self, run_ids: list[str]) -> Iterator[Row]:
        """Offer by offer, with the rows of any run that lies between two of these."""
        months = {month: list(runs) for month, runs in groupby(run_ids, month_of)}

        def partitions(bucket: int) -> list[Key]:
            keys = ((month, [(run_id, bucket) for run_id in runs]) for month, runs in months.items())
            return sorted({(row.name, month) for month, some in keys for row in self._backend.scan(RUN_OFFERS, some)})

        if run_ids:
            keys = chain.from_iterable(map(partitions, range(BUCKETS)))
            yield from self._backend.scan(HISTORY, keys, within=(run_ids[0], run_ids[-1]))

    async def _fetch_rows(self, site: str, offer_id: str) -> AsyncIterator[Row]:
        for month in await self._partitions.fetch_months(site):
            async for row in fetch_rows(self._backend, HISTORY, (offer_id, month)):
                yield row

    async def _fetch_cells(self, offer_id: str, rows: list[Row]) -> dict[str, Cell]:
        names = {name for row in rows for name in _observation(row).names}
        texts = {row.name: row.value[1] for row in await self._descriptions.fetch(offer_id, names)}
        return {row.name: cell for row in rows if (cell := _cell(row, _observation(row), texts))}


def hour_key(site: str, run_id: str, fetched_at: str) -> tuple[str, str]:
    """The row of `shelves` that says that a run fetched in that hour. A run's own times are by another clock."""
    return _hours_group(site), f"{fetched_at[:_HOUR]} {run_id}"


def _hours_group(site: str) -> str:
    return f"hours {site}"


def _key(offer_id: str, run_id: str) -> Key:
    return offer_id, month_of(run_id), run_id


def _observation(row: Row) -> Observation:
    return Observation._make(row.value)


def _cell(row: Row, one: Observation, texts: dict[str, str]) -> Cell | None:
    """None where it was purged, with its descriptions, after its row was read."""
    try:
        return Cell(whole(row.name, one, texts), row.stamp) if one.document else None
    except KeyError:
        return None
