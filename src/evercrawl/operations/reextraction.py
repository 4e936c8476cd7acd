"""Runs a site's stored pages through today's extractor, and gathers the corrections that the writer should make."""

import asyncio
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.corrections import Reextraction
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.errors import BadRecordError
from evercrawl_core.runtime.parsers.pool import ParserPool
from evercrawl_core.seeds.sections import with_settings
from evercrawl_extraction.observations import observe
from evercrawl_store.documents import Document, page_of
from evercrawl_store.listed_seeds import ListedSeeds
from evercrawl_store.store import Store
from evercrawl_writer.dry_run import DryRun

BATCH = 32
LATER_RUNS = 10


class Rereading:
    """The corrections wait in a scratch file, as there may be millions."""

    def __init__(self, store: Store, parsers: ParserPool, override: Callable[[Hints], Hints]) -> None:
        self.counts: Counter[str] = Counter()
        self.rule_misses: Counter[str] = Counter()
        self._store, self._parsers, self._override = store, parsers, override
        self._seeds = ListedSeeds(store.seeds.valid())
        self._dry_run = DryRun(store)
        self._at = datetime.now(UTC)
        self._scratch = sqlite3.connect("")
        self._scratch.execute("CREATE TABLE corrections (turn INTEGER, record BLOB)")

    async def read(self, correction_id: str, chosen: list[Document], all_runs: list[Document]) -> None:
        """Both are one site's runs, oldest first."""
        self._scratch.execute("DELETE FROM corrections")
        for number, run in enumerate(chosen, 1):
            later, pages = all_runs[all_runs.index(run) + 1 :], self._store.pages.of_run(run["run_id"])
            while batch := list(islice(pages, BATCH)):
                await asyncio.gather(*(self._read(correction_id, number, run, later, page) for page in batch))

    def corrections(self) -> Iterator[Reextraction]:
        """Offers are added from the newest run back, and withdrawn from the oldest on, so each changes only once."""
        decoder, records = Decoder(), self._scratch.execute("SELECT record FROM corrections ORDER BY turn")
        return (decoder.decode(record, Reextraction) for (record,) in records)

    async def _read(
        self, correction_id: str, number: int, run: Document, later: list[Document], stored: Document
    ) -> None:
        if (body := self._store.pages.packed_body(stored["digest"])) is None:
            return  # it has just expired
        page = page_of(stored, body)
        try:
            found, verdict = await self._parsers.run(observe, replace(page, hints=self._todays_hints(run, page)))
        except BadRecordError:
            self.counts["unreadable"] += 1
            return
        if verdict.cuts and not found.offers:
            self.counts["unreadable"] += 1
            return
        self.rule_misses.update(verdict.rule_misses)
        correction = Reextraction(page.site, correction_id, self._at, found)
        counts = await self._dry_run.count_corrections(correction)
        self.counts.update(counts + Counter(pages=1))
        if counts["added"]:
            correction = replace(correction, later=self._fate(page.url, run, later))
        if counts:
            turn = number if counts["withdrawn"] and not counts["added"] else -number
            self._scratch.execute("INSERT INTO corrections VALUES (?, ?)", (turn, encode(correction)))

    def _todays_hints(self, run: Document, page: Page) -> Hints:
        """Where its seed is gone and no other speaks of it, a page keeps those of its time."""
        hints, sections = page.hints, self._seeds.sections(page.site, page.hints.market).around(page.url)
        if sections or self._seeds.is_in(run["seed"], page.site, hints.market):
            hints = with_settings(hints, page.url, sections)
        return self._override(hints)

    def _fate(self, url: str, run: Document, later: list[Document]) -> Outcome | None:
        for one in reversed(later[-LATER_RUNS:]):
            if self._store.pages.get(one["run_id"], url):
                return Outcome.UNKNOWN
            if (told := self._store.pages.outcome(one["run_id"], url)) and told["outcome"] == Outcome.NOT_FOUND:
                return Outcome.NOT_FOUND
        return Outcome.UNKNOWN if any(one["seed"] == run["seed"] for one in later) else None
