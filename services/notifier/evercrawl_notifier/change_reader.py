"""Reads the log of changes for all destinations of a process. Those that keep up with it share each read."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass

from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import UnavailableError
from evercrawl_core.runtime.backlog import BacklogOf, NoBacklog
from evercrawl_core.runtime.concurrency import KeyedLocks, together
from evercrawl_core.runtime.logs import warn_rarely
from evercrawl_notifier.rules.conditions import Origin
from evercrawl_notifier.watermark import Watermark
from evercrawl_store.cursors import end_of
from evercrawl_store.documents import Document
from evercrawl_store.store import Store

KEPT_PAGES, KEPT_RUNS = 32, 1000


@dataclass(frozen=True)
class Page:
    changes: list[Document]
    end: str  # the cursor to go on from


@dataclass(frozen=True)
class _KnownOrigin:
    origin: Origin
    until: str  # its tags hold for the changes up to this cursor


class ChangeReader:
    def __init__(self, store: Store, backlog_of: BacklogOf = NoBacklog) -> None:
        self._store = store
        self._status = Watermark(backlog_of(ServiceName.WRITER, Topic.STATUS))
        self._matches = Watermark(
            backlog_of(ServiceName.MATCHER, Topic.OFFERS), backlog_of(ServiceName.WRITER, Topic.MATCHES)
        )
        self._locks = KeyedLocks()
        self._refreshing = asyncio.Lock()
        self._refreshes = 0
        self._pages: dict[str, Page] = {}
        self._origins: dict[str, _KnownOrigin] = {}
        self.head = end_of(0)

    async def refresh(self) -> None:
        """Callers that wait together share one read."""
        seen = self._refreshes
        async with self._refreshing:
            if self._refreshes == seen:
                self.head = end_of(await self._store.changes.fetch_head())
                self._refreshes += 1

    async def page_after(self, cursor: str) -> Page:
        """The log must go on after that cursor."""
        async with self._locks.of([cursor]):
            if (page := self._pages.get(cursor)) is None:
                page = Page(*await self._store.changes.fetch_after(cursor))
                if page.end == cursor:
                    raise UnavailableError("the log of changes ends before its head")
                self._pages[cursor] = page
                _trim(self._pages, KEPT_PAGES)
        await asyncio.sleep(0)  # SQLite never waits, and a crawl shares the loop
        return page

    async def product_of(self, change: Document, awaited: Iterable[str]) -> str | None:
        """For a new offer. It waits for the matcher if the catalogue has one of the `awaited` products."""
        if change["cursor"] > self._matches.until and await self._has_any_of(awaited):
            await self._await(self._matches, change["cursor"])
        answers, _ = await self._store.matches.fetch(change["site"], change["offer_id"])
        return answers.product_id

    async def origin_of(self, change: Document, *, awaits_tags: bool) -> Origin:
        """Tags are read again for later changes, since a seed may have joined the run."""
        site, run_id, cursor = change["site"], change["run_id"], change["cursor"]
        if (known := self._origins.get(run_id)) and (cursor <= known.until or not awaits_tags):
            return known.origin
        if awaits_tags or await self._store.runs.fetch(site, run_id) is None:
            await self._await(self._status, cursor)
        until = self._status.until
        run = await self._store.runs.fetch(site, run_id)
        if run is None:
            warn_rarely("the status of a run is lost, so its changes have no tags", site=site, run=run_id)
        seeds = await together(self._store.seeds.fetch(seed_id, site) for seed_id in (run["seeds"] if run else ()))
        tags = frozenset(tag for seed in seeds if seed and seed.document for tag in seed.document.get("tags") or ())
        origin = Origin(await self._store.runs.is_first(site, run_id), tags)
        self._origins[run_id] = _KnownOrigin(origin, until)
        _trim(self._origins, KEPT_RUNS)
        return origin

    async def _has_any_of(self, product_ids: Iterable[str]) -> bool:
        for product_id in product_ids:
            if (cell := await self._store.catalog.fetch(product_id)) and cell.document:
                return True
        return False

    async def _await(self, watermark: Watermark, cursor: str) -> None:
        if cursor > watermark.until:
            await watermark.advance(max(cursor, self.head))
        if cursor > watermark.until:
            raise NotStoredYetError


class NotStoredYetError(Exception):
    """Ask again in a moment."""


def _trim(cache: dict[str, Page] | dict[str, _KnownOrigin], size: int) -> None:
    if len(cache) > size:
        del cache[next(iter(cache))]
