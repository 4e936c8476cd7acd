"""Reads the log of changes for all destinations of a process. Those that keep up with it share each read."""

import asyncio
import time
from dataclasses import dataclass
from datetime import datetime

from evercrawl_core.errors import UnavailableError
from evercrawl_core.runtime.concurrency import KeyedLocks, together
from evercrawl_notifier.rules.conditions import Origin
from evercrawl_store.cursors import end_of
from evercrawl_store.documents import Document
from evercrawl_store.store import Store

KEPT_PAGES, KEPT_RUNS = 32, 1000
AWAIT_A_RUN_SECONDS = AWAIT_A_MATCH_SECONDS = 60


@dataclass(frozen=True)
class Page:
    changes: list[Document]
    end: str  # the cursor to go on from


class ChangeReader:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._locks = KeyedLocks()
        self._refreshing = asyncio.Lock()
        self._refreshes = 0
        self._pages: dict[str, Page] = {}
        self._origins: dict[str, Origin] = {}
        self._missed_at: dict[str, float] = {}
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
        """In a cluster, the status of a run and of its seeds has a topic of its own, and changes may overtake it."""
        site, run_id = change["site"], change["run_id"]
        if origin := self._origins.get(run_id):
            return origin
        run = await self._store.runs.fetch(site, run_id)
        seeds = await together(self._store.seeds.fetch(seed_id, site) for seed_id in (run["seeds"] if run else ()))
        is_awaited = not (run and all(seeds)) and self._may_yet_come(run_id)
        if is_awaited and (run is None or awaits_tags):
            raise NotStoredYetError
        tags = frozenset(tag for seed in seeds if seed and seed.document for tag in seed.document.get("tags") or ())
        origin = Origin(await self._store.runs.is_first(site, run_id), tags)
        if not is_awaited:
            self._origins[run_id] = origin
            _trim(self._origins, KEPT_RUNS)
        return origin

    def _may_yet_come(self, run_id: str) -> bool:
        """Not for ever, since a seed that is missing may have been removed."""
        missed_at = self._missed_at.setdefault(run_id, time.monotonic())
        _trim(self._missed_at, KEPT_RUNS)
        return time.monotonic() - missed_at < AWAIT_A_RUN_SECONDS


class NotStoredYetError(Exception):
    """Ask again in a moment."""


def _trim(cache: dict[str, Page] | dict[str, Origin] | dict[str, float], size: int) -> None:
    if len(cache) > size:
        del cache[next(iter(cache))]
