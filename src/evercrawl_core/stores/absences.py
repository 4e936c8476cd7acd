"""The evidence that offers are gone."""

from collections.abc import AsyncIterator

from evercrawl_core.plain import to_plain
from evercrawl_core.records import Absence
from evercrawl_core.stores.cells import Cells, stamp_now
from evercrawl_core.stores.documents import Document
from evercrawl_core.stores.tables import ABSENCES, MISSES, Backend
from evercrawl_core.urls import url_key

KEPT_SECONDS = 365 * 86400


class Absences:
    def __init__(self, backend: Backend) -> None:
        self._by_run = Cells(backend, ABSENCES, KEPT_SECONDS)
        self._misses = Cells(backend, MISSES, KEPT_SECONDS)

    async def put(self, absence: Absence) -> None:
        await self._by_run.put((absence.run_id, url_key(absence.url)), to_plain(absence), stamp_now())

    def of_run(self, run_id: str) -> AsyncIterator[Document]:
        return self._by_run.fetch_all((run_id,))

    async def put_miss(self, offer_id: str, run: Document) -> None:
        await self._misses.put((offer_id, run["run_id"]), {"started_at": run["started_at"]}, 1)

    async def withdraw_miss(self, offer_id: str, run_id: str) -> None:
        await self._misses.delete((offer_id, run_id), 2)

    async def misses_since(self, offer_id: str, moment: str) -> int:
        return sum([miss["started_at"] > moment async for miss in self._misses.fetch_all((offer_id,))])
