"""Runs stored pages through today's extractor, and corrects the offers that came from them.

New readings wait in a scratch file until all of a site's are in, since an offer may have moved between pages.
"""

import asyncio
import json
import sqlite3
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice

from evercrawl._corrections.rewriting import Corrections, History, age_of
from evercrawl_core.errors import BadRecordError
from evercrawl_core.parser_pool import ParserPool
from evercrawl_core.records import Hints
from evercrawl_core.stores.documents import Document, offer_document, page_of
from evercrawl_core.stores.store import Store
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
    def __init__(self, store: Store, parsers: ParserPool, hints_for: HintsFor, corrections: Corrections) -> None:
        self.counts: Counter[str] = Counter()
        self.rule_misses: Counter[str] = Counter()
        self._store = store
        self._parsers = parsers
        self._hints_for = hints_for
        self._corrections = corrections

    async def correct_site(self, site: str, runs: list[Document]) -> None:
        with closing(sqlite3.connect("")) as scratch:
            scratch.executescript(_SCRATCH)
            for run in runs:
                pages = self._store.pages.of_run(run["run_id"])
                while batch := list(islice(pages, BATCH)):
                    await asyncio.gather(*(self._read(scratch, run, page) for page in batch))
            scratch.execute("INSERT OR IGNORE INTO ids SELECT offer_id FROM offers")
            stored_ids = ((offer_id,) for offer_id, _ in self._store.offers.labels(site))
            scratch.executemany("INSERT OR IGNORE INTO ids VALUES (?)", stored_ids)
            offer_ids = (offer_id for (offer_id,) in scratch.execute("SELECT offer_id FROM ids"))
            await self._corrections.revise(site, offer_ids, partial(_as_read_anew, scratch))
        await self._corrections.archive_again(runs)

    async def _read(self, scratch: sqlite3.Connection, run: Document, stored: Document) -> None:
        body = self._store.pages.packed_body(stored["digest"])
        if body is None:
            return  # it has just expired
        page = page_of(stored, body)
        page = replace(page, hints=self._hints_for(run, page.hints))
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


def _as_read_anew(scratch: sqlite3.Connection, offer_id: str, old: History) -> History:
    def was_read_anew(row: Document) -> bool:
        query = "SELECT 1 FROM pages WHERE run_id = ? AND url = ?"
        return bool(scratch.execute(query, (row["run_id"], row["url"])).fetchone())

    new = {run_id: row for run_id, row in old.items() if not was_read_anew(row)}
    for run_id, text in scratch.execute("SELECT run_id, document FROM offers WHERE offer_id = ?", (offer_id,)):
        new[run_id] = max(json.loads(text), new.get(run_id, {"fetched_at": ""}), key=age_of)
    return new
