"""What `evercrawl archive` has done, so that it need not look at every run again."""

from evercrawl_store.cells import Cells
from evercrawl_store.documents import Document
from evercrawl_store.tables import SHELVES, Backend

_PROGRESS = ("archive", "progress")
_OWNER = ("archive", "owner")


class ArchiveMarks:
    def __init__(self, backend: Backend) -> None:
        self._cells = Cells(backend, SHELVES)

    def of_site(self, site: str) -> dict[str, Document]:
        """By run."""
        return {run_id: cell.document for run_id, cell in self._cells.scan([(f"archived {site}",)]) if cell.document}

    async def put(self, site: str, run_id: str, mark: Document | None) -> None:
        """With no mark, the run has changed, and is archived again."""
        await self._cells.put((f"archived {site}", run_id), mark)

    async def take_over(self, pass_id: str) -> None:
        """Whatever the clocks say, it outranks the pass before it."""
        earlier = await self._cells.fetch(_OWNER)
        await self._cells.put(_OWNER, {"pass": pass_id}, earlier.stamp + 1 if earlier else 1)

    def is_owned_by(self, pass_id: str) -> bool:
        return self._cells.get(_OWNER) == {"pass": pass_id}

    def whole_until(self) -> float | None:
        """When the last pass that succeeded began, or else the first that was tried."""
        progress = self._cells.get(_PROGRESS)
        return float(progress["whole_until"]) if progress else None

    async def put_whole_until(self, moment: float) -> None:
        await self._cells.put(_PROGRESS, {"whole_until": moment})
