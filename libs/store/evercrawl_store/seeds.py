"""Seeds as they are listed, and the rejected ones."""

from collections.abc import Iterator

from evercrawl_core.contracts.records.status import SeedReceipt, SeedState, SeedStatus
from evercrawl_store.cells import Cell, Cells
from evercrawl_store.documents import Document, rejection_document, seed_document
from evercrawl_store.tables import REJECTIONS, SEEDS, Backend

REJECTION_SECONDS = 30 * 86400


class Seeds:
    def __init__(self, backend: Backend) -> None:
        self._seeds = Cells(backend, SEEDS)
        self._rejections = Cells(backend, REJECTIONS, REJECTION_SECONDS)

    async def put(self, status: SeedStatus) -> None:
        if status.state == SeedState.REMOVED:
            await self._seeds.delete((status.seed_id, status.site), status.version)
        else:
            await self._seeds.put((status.seed_id, status.site), seed_document(status), status.version)

    async def fetch(self, seed_id: str, site: str) -> Cell | None:
        return await self._seeds.fetch((seed_id, site))

    async def put_receipt(self, receipt: SeedReceipt) -> None:
        if receipt.rejection is None:
            await self._rejections.delete((receipt.seed_id,), receipt.sequence)
        else:
            await self._rejections.put((receipt.seed_id,), rejection_document(receipt), receipt.sequence)

    def valid(self) -> Iterator[Document]:
        return map(_completed, self._seeds.documents())

    def get(self, seed_id: str) -> Document | None:
        """While an id moves to another site, it is listed under both for a moment."""
        cells = sorted((cell for _, cell in self._seeds.scan([(seed_id,)])), key=lambda cell: -cell.stamp)
        return next((_completed(cell.document) for cell in cells if cell.document), None)

    def with_rejected(self) -> list[Document]:
        return [*self.valid(), *self._rejections.documents()]


def _completed(seed: Document) -> Document:
    """Format 1 stored none of these."""
    return seed | {"name": seed.get("name"), "tags": seed.get("tags", []), "hold": seed.get("hold")}
