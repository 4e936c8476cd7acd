"""What each URL of a run gave: a raw page, or another outcome."""

from collections.abc import Iterator
from datetime import datetime

from evercrawl_core.contracts.packing import body_digest
from evercrawl_core.contracts.plain import from_plain, to_plain
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.contracts.records.status import UrlOutcome
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.runtime.concurrency import KeyedLocks
from evercrawl_core.web.urls import host_of, url_key
from evercrawl_store.bodies import Bodies
from evercrawl_store.cells import Cell, Cells
from evercrawl_store.documents import Document, rfc3339, write_stamp
from evercrawl_store.tables import HELD_BODIES, OUTCOMES, PAGES, Backend, bucket_of, buckets, in_bucket


class Pages:
    def __init__(self, backend: Backend, seconds: int) -> None:
        self.bodies = Bodies(backend, seconds)
        self.held_bodies = Cells(backend, HELD_BODIES)  # that a purge had to leave, for a later one
        self._pages = Cells(backend, PAGES, seconds)
        self._outcomes = Cells(backend, OUTCOMES, seconds)
        self._locks = KeyedLocks()

    async def put(self, page: Page) -> bool:
        """Whether it has its body. After a 304 that may be lost, or still on its way."""
        document, has_body = _page_document(page), True
        owner = f"{host_of(page.url)} {page.hints.market or ''} {page.content_type.partition(';')[0].lower()}"
        async with self._locks.of([digest := document["digest"]]):  # a 304 must not overtake its body
            if page.digest and not page.body:
                has_body = await self.bodies.reuse(digest, owner)
            else:
                await self.bodies.put(digest, page.body, owner, may_be_reused=page.has_validators)
        await self._pages.put(in_bucket(page.ticket.run_id, url_key(page.url)), document, write_stamp(page.fetched_at))
        return has_body

    async def put_outcome(self, outcome: UrlOutcome) -> None:
        await self._outcomes.put(in_bucket(outcome.run_id, url_key(outcome.url)), to_plain(outcome))

    async def purge(self, run_id: str, key: str, stamp: int) -> None:
        await self._pages.delete(in_bucket(run_id, key), stamp)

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
        return self.bodies.packed(digest)


def _page_document(page: Page) -> Document:
    return {
        "url": page.url,
        "site": page.site,
        "run_id": page.ticket.run_id,
        "fetched_at": rfc3339(page.fetched_at),
        "content_type": page.content_type,
        "digest": page.digest or body_digest(page.body),
        "canonical": page.canonical,
        "hints": to_plain(page.hints),
    } | ({"is_feed": True} if page.is_feed else {})


def page_of(stored: Document, body: bytes) -> Page:
    ticket, fetched_at = Ticket(stored["site"], stored["run_id"], "", 0), datetime.fromisoformat(stored["fetched_at"])
    hints = from_plain(Hints, stored["hints"])
    url, content_type, is_feed = stored["url"], stored["content_type"], "is_feed" in stored
    return Page(ticket, url, fetched_at, content_type, body, hints, stored["canonical"], is_feed=is_feed)


def _after(cells: Cells, run_id: str, key: str | None) -> Iterator[tuple[str, Document]]:
    """By the key of the URL, in an order that a key can resume."""
    rows = cells.scan(buckets(run_id, 0 if key is None else bucket_of(key)), after=key, batch=200)
    return ((name, cell.document) for name, cell in rows if cell.document)
