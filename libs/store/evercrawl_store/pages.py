"""What each URL of a run gave: a raw page, or another outcome."""

from collections.abc import Iterator

from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.status import UrlOutcome
from evercrawl_core.web.urls import url_key
from evercrawl_store.cells import Cell, Cells
from evercrawl_store.documents import Document, page_document, write_stamp
from evercrawl_store.tables import BODIES, OUTCOMES, PAGES, Backend, bucket_of, buckets, in_bucket


class Pages:
    def __init__(self, backend: Backend, seconds: int) -> None:
        self._backend = backend
        self._body_seconds = seconds + 1  # it is written first, and must not expire first
        self._pages = Cells(backend, PAGES, seconds)
        self._outcomes = Cells(backend, OUTCOMES, seconds)

    async def put(self, page: Page) -> None:
        document = page_document(page)
        # Stamped with the present, so that each use renews it, even after a purge.
        await self._backend.put(BODIES, (document["digest"],), page.body, None, self._body_seconds)
        await self._pages.put(in_bucket(page.ticket.run_id, url_key(page.url)), document, write_stamp(page.fetched_at))

    async def put_outcome(self, outcome: UrlOutcome) -> None:
        await self._outcomes.put(in_bucket(outcome.run_id, url_key(outcome.url)), to_plain(outcome))

    async def purge(self, run_id: str, key: str, stamp: int) -> None:
        await self._pages.delete(in_bucket(run_id, key), stamp)

    async def purge_body(self, digest: str, unless_used_after: int) -> None:
        await self._backend.delete(BODIES, (digest,), unless_used_after)

    def of_run(self, run_id: str) -> Iterator[Document]:
        return self._pages.documents(buckets(run_id))

    def cells_of_run(self, run_id: str) -> Iterator[tuple[str, Cell]]:
        return self._pages.scan(buckets(run_id))

    def pages_after(self, run_id: str, key: str | None) -> Iterator[tuple[str, Document]]:
        return _after(self._pages, run_id, key)

    def outcomes_after(self, run_id: str, key: str | None) -> Iterator[tuple[str, Document]]:
        return _after(self._outcomes, run_id, key)

    def get(self, run_id: str, url: str) -> Document | None:
        return self._pages.get(in_bucket(run_id, url_key(url)))

    def outcome(self, run_id: str, url: str) -> Document | None:
        return self._outcomes.get(in_bucket(run_id, url_key(url)))

    def packed_body(self, digest: str) -> bytes | None:
        return next((row.value for row in self._backend.scan(BODIES, [(digest,)])), None)


def _after(cells: Cells, run_id: str, key: str | None) -> Iterator[tuple[str, Document]]:
    """By the key of the URL, in an order that a key can resume."""
    rows = cells.scan(buckets(run_id, 0 if key is None else bucket_of(key)), after=key, batch=200)
    return ((name, cell.document) for name, cell in rows if cell.document)
