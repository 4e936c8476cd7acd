"""The evidence that offers are gone."""

from collections.abc import AsyncIterator, Iterable, Iterator

from evercrawl_core.contracts.plain import from_plain, to_plain
from evercrawl_core.contracts.records.products import Absence
from evercrawl_core.web.page_addresses import page_key
from evercrawl_store.cells import Cells
from evercrawl_store.documents import Document
from evercrawl_store.tables import ABSENCES, MISSES, Backend

KEPT_SECONDS = 365 * 86400


class Absences:
    def __init__(self, backend: Backend) -> None:
        self._by_run = Cells(backend, ABSENCES, KEPT_SECONDS)
        self._misses = Cells(backend, MISSES)

    async def put(self, absence: Absence) -> None:
        await self._by_run.put((absence.run_id, page_key(absence.url)), to_plain(absence))

    async def at(self, run_id: str, url: str) -> Absence | None:
        cell = await self._by_run.fetch((run_id, page_key(url)))
        return from_plain(Absence, cell.document) if cell and cell.document else None

    def in_runs(self, run_ids: Iterable[str], url: str) -> Iterator[Document]:
        return self._by_run.documents((run_id, page_key(url)) for run_id in run_ids)

    async def of_run(self, run_id: str) -> AsyncIterator[Absence]:
        async for _, cell in self._by_run.fetch_all((run_id,)):
            if cell.document:
                yield from_plain(Absence, cell.document)

    async def format_1_misses(self, offer_id: str, since: str) -> list[str]:
        """The runs that found an offer gone, from when they had a table of their own."""
        misses = self._misses.fetch_all((offer_id,))
        return [run_id async for run_id, miss in misses if miss.document and miss.document["started_at"] > since]
