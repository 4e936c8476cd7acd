"""Reads the log of changes for all destinations of a process. Those that keep up with it share each read."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

from evercrawl_core.errors import UnavailableError
from evercrawl_core.runtime.concurrency import KeyedLocks, together
from evercrawl_core.runtime.logs import warn_rarely
from evercrawl_notifier.rules.conditions import Origin
from evercrawl_notifier.stored_status import Backlog, StoredStatus
from evercrawl_store.cursors import end_of
from evercrawl_store.documents import Document
from evercrawl_store.store import Store

KEPT_PAGES, KEPT_RUNS = 32, 1000
AWAIT_A_MATCH_SECONDS = 60


@dataclass(frozen=True)
class Page:
    changes: list[Document]
    end: str  # the cursor to go on from


@dataclass(frozen=True)
class _KnownOrigin:
    origin: Origin
    until: str  # its tags hold for the changes up to this cursor


class ChangeReader:
    def __init__(self, store: Store, backlog: Backlog | None = None) -> None:
        self._store = store
        self._status = StoredStatus(backlog)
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

    async def product_of(self, change: Document, now: float, *, may_wait: bool) -> str | None:
        """For a new offer, whose change is stored before the matcher has seen it."""
        answers, _ = await self._store.matches.fetch(change["site"], change["offer_id"])
        is_young = 0 <= now - datetime.fromisoformat(change["at"]).timestamp() < AWAIT_A_MATCH_SECONDS
        if may_wait and is_young and not answers.proposed and await self._store.catalog.fetch_version():
            raise NotStoredYetError
        return answers.product_id

    async def origin_of(self, change: Document, *, awaits_tags: bool) -> Origin:
        """Tags are read again for later changes, since a seed may have joined the run."""
        site, run_id, cursor = change["site"], change["run_id"], change["cursor"]
        if (known := self._origins.get(run_id)) and (cursor <= known.until or not awaits_tags):
            return known.origin
        if awaits_tags or await self._store.runs.fetch(site, run_id) is None:
            await self._await_status(cursor)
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

    async def _await_status(self, cursor: str) -> None:
        if cursor > self._status.until:
            await self._status.advance(max(cursor, self.head))
        if cursor > self._status.until:
            raise NotStoredYetError


class NotStoredYetError(Exception):
    """Ask again in a moment."""


def _trim(cache: dict[str, Page] | dict[str, _KnownOrigin], size: int) -> None:
    if len(cache) > size:
        del cache[next(iter(cache))]
