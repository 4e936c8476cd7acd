"""Runs a site's stored pages through today's extractor, and has the writer correct what differs."""

import asyncio
import sqlite3
import uuid
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, islice
from typing import Any

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import unpack
from evercrawl_core.contracts.records.corrections import Confirmation, Correction, CountCorrections, Reextraction
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.errors import BadRecordError
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_extraction.extraction import read_page
from evercrawl_extraction.observations import Observed, observed
from evercrawl_extraction.responses.links import canonical_of
from evercrawl_rereading.feed_rereading import StoredFeed, feed_items
from evercrawl_rereading.seed_rules import todays_hints
from evercrawl_store.documents import Document
from evercrawl_store.listed_seeds import ListedSeeds
from evercrawl_store.pages import page_of
from evercrawl_store.store import Store

BATCH = 32
LATER_RUNS = 10
COUNTED = ("pages", "corrected", "added", "withdrawn", "unreadable")
Parse = Callable[[Callable[[Page], Any], Page], Awaitable[Any]]  # in a parser's process


class Rereading:
    """The corrections wait in a scratch file, as there may be millions."""

    def __init__(
        self,
        store: Store,
        parse: Parse,
        count_corrections: CountCorrections,
        apply: Callable[[Iterable[Correction]], Awaitable[object]],
        *,
        dry_run: bool,
        override: Callable[[Hints], Hints] = lambda hints: hints,
        counts: Counter[str] | None = None,
    ) -> None:
        """`apply` hands records to the writer, and waits for the receipt of the last. `counts` grows as it reads."""
        self._counts: Counter[str] = Counter() if counts is None else counts
        self._rule_misses: Counter[str] = Counter()
        self._open_runs = 0
        self._store, self._parse, self._count_corrections, self._apply = store, parse, count_corrections, apply
        self._is_dry, self._override = dry_run, override
        self._seeds = ListedSeeds(())  # of the site at hand
        self._at = datetime.now(UTC)

    async def correct(self, site: str, run_id: str | None = None) -> None:
        """All of the site's ended runs, or that one."""
        runs = sorted(self._store.runs.of_site(site), key=lambda run: run["started_at"])
        self._open_runs += sum(run["state"] == "running" for run in runs if run_id in (None, run["run_id"]))
        ended = [run for run in runs if run["state"] != "running" and not run["dropped_at"]]
        if not (chosen := [run for run in ended if run_id in (None, run["run_id"])]):
            return
        if not await self._store.clues.covers(site):  # the writer indexes a site when it first hears of it
            await self._apply([Confirmation(site, uuid.uuid4().hex)])
        correction_id, self._seeds = uuid.uuid4().hex, ListedSeeds(self._store.seeds.of_sites(site))
        with closing(sqlite3.connect("")) as scratch:
            scratch.execute("CREATE TABLE corrections (turn INTEGER, record BLOB)")
            for number, run in enumerate(chosen, 1):
                later, pages = ended[ended.index(run) + 1 :], self._store.pages.of_run(run["run_id"])
                feed = StoredFeed(self._store, run)
                while batch := list(islice(pages, BATCH)):
                    html = [one for one in batch if "is_feed" not in one]
                    found = await asyncio.gather(*(self._read(correction_id, number, run, later, one) for one in html))
                    scratch.executemany("INSERT INTO corrections VALUES (?, ?)", filter(None, found))
                    for one in batch:
                        if "is_feed" in one:
                            await self._read_feed(feed, one)
                for product in feed.products():
                    correction = Reextraction(site, correction_id, self._at, product)
                    if counts := await self._count_corrections(correction):
                        self._counts.update(counts)
                        scratch.execute("INSERT INTO corrections VALUES (?, ?)", (-number, encode(correction)))
            if not self._is_dry and next(_corrections(scratch), None):
                await self._apply(chain(_corrections(scratch), [Confirmation(site, correction_id)]))

    def summary(self) -> Iterator[str]:
        changes = ", ".join(f"{self._counts[kind]} {kind}" for kind in ("corrected", "added", "withdrawn"))
        yield f"{self._counts['pages']} pages read. Observations{' that would be' * self._is_dry}: {changes}."
        for field, misses in sorted(self._rule_misses.items()):
            yield f"The rule for {field} found nothing on {misses} product pages."
        if self._open_runs:
            yield f"Left as they are: {self._open_runs} runs that have not ended."

    def failure(self) -> str | None:
        unreadable = self._counts["unreadable"]
        return (
            f"{unreadable} pages were too large, or broke the parser. Their offers are unchanged."
            if unreadable
            else None
        )

    async def _read(
        self, correction_id: str, number: int, run: Document, later: list[Document], stored: Document
    ) -> tuple[int, bytes] | None:
        """The page's correction, if it needs one, and its turn."""
        if (body := self._store.pages.packed_body(stored["digest"])) is None:
            return None  # it has just expired
        page = page_of(stored, body)
        hints = self._override(todays_hints(self._seeds, page, run["seed"]))
        try:
            found, verdict = await self._parse(observe_stored, replace(page, hints=hints))
        except BadRecordError:
            self._counts["unreadable"] += 1
            return None
        if verdict.cuts and not found.offers:
            self._counts["unreadable"] += 1
            return None
        if verdict.is_summary:
            return None  # the feed gave its offers
        self._rule_misses.update(verdict.rule_misses)
        correction = Reextraction(page.site, correction_id, self._at, found)
        counts = await self._count_corrections(correction)
        self._counts.update(counts + Counter(pages=1))
        if counts["added"]:
            correction = replace(correction, later=self._fate(page.url, run, later))
        turn = number if counts["withdrawn"] and not counts["added"] else -number
        return (turn, encode(correction)) if counts else None

    async def _read_feed(self, feed: StoredFeed, stored: Document) -> None:
        if (body := self._store.pages.packed_body(stored["digest"])) is not None:
            page = page_of(stored, body)
            try:
                feed.add(page, await self._parse(feed_items, page))
                self._counts["pages"] += 1
            except BadRecordError:
                self._counts["unreadable"] += 1

    def _fate(self, url: str, run: Document, later: list[Document]) -> Outcome | None:
        for one in reversed(later[-LATER_RUNS:]):
            if self._store.pages.get(one["run_id"], url):
                return Outcome.UNKNOWN
            if (told := self._store.pages.outcome(one["run_id"], url)) and told["outcome"] == Outcome.NOT_FOUND:
                return Outcome.NOT_FOUND
        return Outcome.UNKNOWN if any(one["seed"] == run["seed"] for one in later) else None


def observe_stored(page: Page) -> Observed:
    """It runs in a parser's process. A page that its run did not read was stored without its canonical link."""
    html = HtmlPage(unpack(page.body), page.content_type)
    page = replace(page, canonical=canonical_of(html, page.url))
    return observed(page, html, read_page(html, page.url, page.hints, page.fetched_at.date()))


def _corrections(scratch: sqlite3.Connection) -> Iterator[Reextraction]:
    """Offers are added from the newest run back, and withdrawn from the oldest on, so each changes only once."""
    decoder, records = Decoder(), scratch.execute("SELECT record FROM corrections ORDER BY turn")
    return (decoder.decode(record, Reextraction) for (record,) in records)
