"""The corrections that the writer has finished. A command waits for its receipt, and a replay stops at it."""

from evercrawl_store.cells import Cells
from evercrawl_store.documents import Document
from evercrawl_store.tables import RECEIPTS, Backend

KEPT_SECONDS = 60 * 86400  # longer than any topic keeps the correction


class Receipts:
    def __init__(self, backend: Backend) -> None:
        self._cells = Cells(backend, RECEIPTS, KEPT_SECONDS)

    async def put(self, correction_id: str, receipt: Document) -> None:
        await self._cells.put((correction_id,), receipt)

    def get(self, correction_id: str) -> Document | None:
        return self._cells.get((correction_id,))

    async def fetch(self, correction_id: str) -> Document | None:
        cell = await self._cells.fetch((correction_id,))
        return cell.document if cell else None
