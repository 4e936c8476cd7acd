"""Each run's URLs by outcome, in the order in which they got it.

The URLs of one outcome are numbered from 0, as the run counts them. A row holds those of one commit of the scheduler.
"""

from collections.abc import Iterator

from evercrawl_core.contracts.records.products import RunUrls
from evercrawl_store.cells import Cells
from evercrawl_store.documents import Document
from evercrawl_store.tables import RUN_URLS, Backend, Key

BLOCK = 20_000  # URLs in a partition
ROWS_AT_ONCE = 100
Position = tuple[int, int]  # the number of a row's first URL, and a place in that row


class RunUrlRows:
    def __init__(self, backend: Backend, seconds: int) -> None:
        self._cells = Cells(backend, RUN_URLS, seconds)

    async def put(self, batch: RunUrls) -> None:
        notes = {"details": batch.details, "final_urls": batch.final_urls}
        document = {"urls": batch.urls} | {name: by_url for name, by_url in notes.items() if by_url}
        await self._cells.put((batch.run_id, str(batch.outcome), batch.first // BLOCK, _name(batch.first)), document)

    def of_outcome(
        self, run: Document, outcome: str, after: Position | None = None
    ) -> Iterator[tuple[Position, str, str | None, str | None]]:
        """Each URL with its detail and its final URL, as far as the run has counted."""
        start, count = after[0] if after else 0, run["counts"].get(outcome, 0)
        keys = _blocks(run, outcome)[start // BLOCK :]
        for name, cell in self._cells.scan(keys, after=_name(start - 1) if start else None, batch=ROWS_AT_ONCE):
            first, row = int(name), cell.document or {}
            details, final_urls = row.get("details", {}), row.get("final_urls", {})
            for index, url in enumerate(row["urls"][: max(count - first, 0)]):
                if after is None or (first, index) > after:
                    yield (first, index), url, details.get(url), final_urls.get(url)

    def has_the_first(self, run: Document, outcome: str) -> bool:
        return self._cells.get((run["run_id"], outcome, 0, _name(0))) is not None

    def end_of(self, run: Document, outcome: str) -> int:
        """The number that follows the last URL of this outcome."""
        rows = self._cells.scan(reversed(_blocks(run, outcome)), descending=True, batch=1)
        return next((int(name) + len(cell.document["urls"]) for name, cell in rows if cell.document), 0)


def _blocks(run: Document, outcome: str) -> list[Key]:
    return [(run["run_id"], outcome, start // BLOCK) for start in range(0, run["counts"].get(outcome, 0), BLOCK)]


def _name(number: int) -> str:
    return f"{number:010}"
