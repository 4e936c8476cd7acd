"""The store of one machine: a SQLite file, which the scheduler's rows share so that both commit together."""

import json
import sqlite3
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from evercrawl_core.errors import FatalError
from evercrawl_core.plain import to_plain
from evercrawl_core.records import Observation, Page, RunStatus, SeedReceipt, SeedState, SeedStatus, UrlOutcome
from evercrawl_core.stores import documents
from evercrawl_core.stores.documents import Document, write_stamp
from evercrawl_core.stores.store import Cell, OfferCells
from evercrawl_core.urls import url_key

APPLICATION_ID = int.from_bytes(b"EvCr")
FORMAT_VERSION = 1
PAGE_SECONDS = 30 * 86400
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE offers (site TEXT, offer_id TEXT, stamp INTEGER, document TEXT, PRIMARY KEY (site, offer_id));
CREATE TABLE history (
    site TEXT, offer_id TEXT, run_id TEXT, stamp INTEGER, document TEXT, PRIMARY KEY (site, offer_id, run_id)
);
CREATE INDEX history_by_run ON history (run_id);
CREATE TABLE runs (run_id TEXT PRIMARY KEY, site TEXT, stamp INTEGER, document TEXT);
CREATE TABLE seeds (seed_id TEXT, site TEXT, stamp INTEGER, document TEXT, PRIMARY KEY (seed_id, site));
CREATE TABLE rejections (seed_id TEXT PRIMARY KEY, stamp INTEGER, document TEXT);
CREATE TABLE pages (run_id TEXT, url_key TEXT, stamp INTEGER, document TEXT, PRIMARY KEY (run_id, url_key));
CREATE INDEX pages_by_age ON pages (stamp);
CREATE TABLE outcomes (run_id TEXT, url_key TEXT, stamp INTEGER, document TEXT, PRIMARY KEY (run_id, url_key));
CREATE INDEX outcomes_by_age ON outcomes (stamp);
CREATE TABLE bodies (digest TEXT PRIMARY KEY, stamp INTEGER, body BLOB);
CREATE INDEX bodies_by_age ON bodies (stamp);
COMMIT;
"""


class SqliteStore:
    """Writes join the open transaction of `db`; whoever holds the file's lock commits it."""

    def __init__(self, path: Path, *, create: bool) -> None:
        if not create and not path.exists():
            raise FatalError(f"{path} does not exist. Name a file with --db, or a cluster with EVERCRAWL_KAFKA.")
        self._path = path
        try:
            self.db = sqlite3.connect(path, timeout=30)
            self._check_format(create)
        except sqlite3.Error as error:
            raise FatalError(f"{path} cannot be opened as a database of evercrawl: {error}.") from None

    def _check_format(self, create: bool) -> None:
        if not self.db.execute("SELECT 1 FROM sqlite_master").fetchone() and create:
            self.db.executescript(_SCHEMA)
        if self.db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise FatalError(f"{self._path} is not a database of evercrawl.")
        if self.db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise FatalError(f"{self._path} was written by a later release of evercrawl.")
        self.db.execute("PRAGMA synchronous = NORMAL")

    async def put_observation(self, observation: Observation) -> None:
        cell = Cell(documents.offer_document(observation), write_stamp(observation.fetched_at))
        for run_id in (observation.run_id, None):
            await self.put_offer_cell(observation.site, observation.offer_id, run_id, cell)

    async def put_offer_cell(self, site: str, offer_id: str, run_id: str | None, cell: Cell) -> None:
        if run_id is None:
            self._put("offers", (site, offer_id), cell.stamp, cell.document)
        else:
            self._put("history", (site, offer_id, run_id), cell.stamp, cell.document)

    async def put_run(self, run: RunStatus) -> None:
        self._put("runs", (run.run_id, run.site), run.version, documents.run_document(run))

    async def put_seed(self, status: SeedStatus) -> None:
        if status.state == SeedState.REMOVED:
            where = "seed_id = ? AND site = ? AND stamp <= ?"
            self._write(f"DELETE FROM seeds WHERE {where}", status.seed_id, status.site, status.version)
        else:
            self._put("seeds", (status.seed_id, status.site), status.version, documents.seed_document(status))

    async def put_receipt(self, receipt: SeedReceipt) -> None:
        if receipt.rejection is None:
            self._write("DELETE FROM rejections WHERE seed_id = ? AND stamp <= ?", receipt.seed_id, receipt.sequence)
        else:
            self._put("rejections", (receipt.seed_id,), receipt.sequence, documents.rejection_document(receipt))

    async def put_page(self, page: Page) -> None:
        stamp, document = write_stamp(page.fetched_at), documents.page_document(page)
        self._write(
            "INSERT INTO bodies VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET stamp = max(stamp, excluded.stamp)",
            *(document["digest"], stamp, page.body),
        )
        self._put("pages", (page.ticket.run_id, url_key(page.url)), stamp, document)

    async def put_outcome(self, outcome: UrlOutcome) -> None:
        self._put("outcomes", (outcome.run_id, url_key(outcome.url)), time.time_ns() // 1000, to_plain(outcome))

    def expire_pages(self) -> None:
        for table in ("pages", "outcomes", "bodies"):
            self._write(f"DELETE FROM {table} WHERE stamp < ?", (time.time() - PAGE_SECONDS) * 1e6)

    def offers(self, site: str | None) -> Iterator[Document]:
        return self._of_site("offers", site, "site, offer_id")

    def history(self, site: str | None) -> Iterator[Document]:
        return self._of_site("history", site, "site, offer_id, stamp")

    def offers_of_run(self, run_id: str) -> Iterator[Document]:
        return self._documents("history WHERE run_id = ? ORDER BY rowid", run_id)

    def runs(self, site: str | None) -> Iterator[Document]:
        return self._of_site("runs", site, "run_id")

    def run(self, run_id: str) -> Document:
        return next(self._documents("runs WHERE run_id = ?", run_id))

    def seeds(self) -> Iterator[Document]:
        return self._documents("seeds")

    def rejections(self) -> Iterator[Document]:
        return self._documents("rejections")

    def pages(self, run_id: str) -> Iterator[Document]:
        return self._documents("pages WHERE run_id = ?", run_id)

    def page(self, run_id: str, url: str) -> Document | None:
        return next(self._documents("pages WHERE run_id = ? AND url_key = ?", run_id, url_key(url)), None)

    def outcome(self, run_id: str, url: str) -> Document | None:
        return next(self._documents("outcomes WHERE run_id = ? AND url_key = ?", run_id, url_key(url)), None)

    def packed_body(self, digest: str) -> bytes | None:
        return next((body for (body,) in self.db.execute("SELECT body FROM bodies WHERE digest = ?", (digest,))), None)

    def offer_ids(self, site: str) -> Iterator[str]:
        return (offer_id for (offer_id,) in self.db.execute("SELECT offer_id FROM offers WHERE site = ?", (site,)))

    def offer_cells(self, site: str, offer_id: str, run_ids: Collection[str]) -> OfferCells:
        where, key = "WHERE site = ? AND offer_id = ?", (site, offer_id)
        latest = self.db.execute(f"SELECT document, stamp FROM offers {where}", key).fetchone()
        history = self.db.execute(f"SELECT run_id, document, stamp FROM history {where}", key)
        return OfferCells(
            latest and Cell(json.loads(latest[0]), latest[1]),
            {run_id: Cell(json.loads(text), stamp) for run_id, text, stamp in history},
        )

    def commit(self) -> None:
        self.db.commit()

    def close(self) -> None:
        self.db.close()

    def _put(self, table: str, key: tuple[str, ...], stamp: int, document: Document | None) -> None:
        self._write(
            f"INSERT INTO {table} VALUES ({'?, ' * len(key)}?, ?) ON CONFLICT DO UPDATE "
            "SET stamp = excluded.stamp, document = excluded.document WHERE excluded.stamp >= stamp",
            *(*key, stamp, json.dumps(document, ensure_ascii=False)),
        )

    def _write(self, statement: str, *values: object) -> None:
        try:
            self.db.execute(statement, values)
        except sqlite3.DatabaseError as error:
            raise FatalError(f"Cannot write to {self._path}: {error}.") from error

    def _of_site(self, table: str, site: str | None, order: str) -> Iterator[Document]:
        if site is None:
            return self._documents(f"{table} ORDER BY {order}")
        return self._documents(f"{table} WHERE site = ? ORDER BY {order}", site)

    def _documents(self, source: str, *values: object) -> Iterator[Document]:
        return filter(None, (json.loads(text) for (text,) in self.db.execute(f"SELECT document FROM {source}", values)))
