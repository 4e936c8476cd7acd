"""Pages whose offers the writer can place only once their run has ended."""

from collections.abc import AsyncIterator
from datetime import datetime

from evercrawl_core.contracts.plain import from_plain, to_plain
from evercrawl_core.contracts.records.products import PageOffers
from evercrawl_store.cells import Cells
from evercrawl_store.tables import UNDECIDED, Backend

KEPT_SECONDS = 30 * 86400  # after their run too, so that a replay knows them
PAGES_AT_ONCE = 32


class UndecidedPages:
    def __init__(self, backend: Backend) -> None:
        self._cells = Cells(backend, UNDECIDED, KEPT_SECONDS)

    async def put(self, page: PageOffers, bucket: int, place: str) -> None:
        """A bucket's pages come back in the order of their places."""
        document = to_plain(page) | {"fetched_at": page.fetched_at.isoformat()}
        await self._cells.put((page.run_id, bucket, place), document, 1)

    async def of_run(self, run_id: str, bucket: int) -> AsyncIterator[PageOffers]:
        async for _, cell in self._cells.fetch_all((run_id, bucket), PAGES_AT_ONCE):
            if stored := cell.document:
                yield from_plain(PageOffers, stored | {"fetched_at": datetime.fromisoformat(stored["fetched_at"])})

    async def has(self, run_id: str, bucket: int, place: str) -> bool:
        return await self._cells.fetch((run_id, bucket, place)) is not None
