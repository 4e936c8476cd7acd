"""Runs stored pages through today's extractor, and corrects the offers that came from them.

New readings wait in a scratch file until all of a site's are in, since an offer may have moved between pages.
"""

import asyncio
import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime
from itertools import islice

from evercrawl_core.errors import BadRecordError
from evercrawl_core.parser_pool import ParserPool
from evercrawl_core.records import Hints, Page, Ticket
from evercrawl_core.stores.documents import Document, offer_document, write_stamp
from evercrawl_core.stores.store import Cell, Store
from evercrawl_product_extractor.observations import observe

BATCH = 32
_SCRATCH = """
CREATE TABLE pages (run_id TEXT, url TEXT, PRIMARY KEY (run_id, url));
CREATE TABLE offers (offer_id TEXT, run_id TEXT, fetched_at TEXT, document TEXT, PRIMARY KEY (offer_id, run_id));
CREATE TABLE ids (offer_id TEXT PRIMARY KEY);
"""
_KEEP_THE_NEWEST = """
INSERT INTO offers VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
SET fetched_at = excluded.fetched_at, document = excluded.document WHERE excluded.fetched_at > fetched_at
"""
HintsFor = Callable[[Document, Hints], Hints]  # a run, and the hints of its time


class Reextraction:
    """Safe to kill and to repeat, and a crawl may go on meanwhile: its newer fetches outrank any correction."""

    def __init__(self, store: Store, parsers: ParserPool, hints_for: HintsFor, *, dry_run: bool) -> None:
        self.counts: Counter[str] = Counter()
        self.rule_misses: Counter[str] = Counter()
        self._store = store
        self._parsers = parsers
        self._hints_for = hints_for
        self._dry_run = dry_run

    async def correct_site(self, site: str, runs: list[Document], all_run_ids: list[str]) -> None:
        with closing(sqlite3.connect("")) as scratch:
            scratch.executescript(_SCRATCH)
            for run in runs:
                pages = self._store.pages(run["run_id"])
                while batch := list(islice(pages, BATCH)):
                    await asyncio.gather(*(self._read(scratch, run, page) for page in batch))
            scratch.execute("INSERT OR IGNORE INTO ids SELECT offer_id FROM offers")
            scratch.executemany("INSERT OR IGNORE INTO ids VALUES (?)", zip(self._store.offer_ids(site)))
            for (offer_id,) in scratch.execute("SELECT offer_id FROM ids"):
                for run_id, cell in self._corrections(scratch, site, offer_id, all_run_ids):
                    if not self._dry_run:
                        await self._store.put_offer_cell(site, offer_id, run_id, cell)
        self._store.commit()

    async def _read(self, scratch: sqlite3.Connection, run: Document, stored: Document) -> None:
        body = self._store.packed_body(stored["digest"])
        if body is None:
            return  # it has just expired
        ticket, fetched_at = Ticket(run["site"], run["run_id"], "", 0), datetime.fromisoformat(stored["fetched_at"])
        hints = self._hints_for(run, Hints(**stored["hints"]))
        page = Page(ticket, stored["url"], fetched_at, stored["content_type"], body, hints, stored["canonical"])
        try:
            observations, verdict = await self._parsers.run(observe, page)
        except BadRecordError:
            self.counts["unreadable"] += 1
            return
        self.counts["pages"] += 1
        self.rule_misses.update(verdict.rule_misses)
        scratch.execute("INSERT OR IGNORE INTO pages VALUES (?, ?)", (run["run_id"], page.url))
        for one in observations:
            row = (one.offer_id, one.run_id, stored["fetched_at"], json.dumps(offer_document(one)))
            scratch.execute(_KEEP_THE_NEWEST, row)

    def _corrections(
        self, scratch: sqlite3.Connection, site: str, offer_id: str, run_ids: list[str]
    ) -> Iterator[tuple[str | None, Cell]]:
        def was_read_anew(row: Document) -> bool:
            query = "SELECT 1 FROM pages WHERE run_id = ? AND url = ?"
            return bool(scratch.execute(query, (row["run_id"], row["url"])).fetchone())

        stored = self._store.offer_cells(site, offer_id, run_ids)
        old = {run_id: cell.document for run_id, cell in stored.history.items() if cell.document}
        new = {run_id: row for run_id, row in old.items() if not was_read_anew(row)}
        for run_id, text in scratch.execute("SELECT run_id, document FROM offers WHERE offer_id = ?", (offer_id,)):
            new[run_id] = max(json.loads(text), new.get(run_id, {"fetched_at": ""}), key=_age)
        latest = max(new.values(), key=_age, default=None)
        if latest != (stored.latest and stored.latest.document):
            yield None, _successor(stored.latest, latest)
        for run_id in sorted({*old, *new}):
            was, now = old.get(run_id), new.get(run_id)
            if was != now:
                self.counts["corrected" if was and now else "added" if now else "withdrawn"] += 1
                yield run_id, _successor(stored.history.get(run_id), now)


def _age(row: Document) -> str:
    return str(row["fetched_at"])


def _successor(cell: Cell | None, row: Document | None) -> Cell:
    """Just above what is stored and above the row's own fetch, which a writer may yet replay."""
    fetched = write_stamp(datetime.fromisoformat(row["fetched_at"])) if row else 0
    return Cell(row, max(cell.stamp if cell else 0, fetched) + 1)
