"""The scheduler's rows in SQLite: URLs in columns, so that they need no memory, and the few others as Avro."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from operator import attrgetter, itemgetter
from typing import Any

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.requests import StoredCopy
from evercrawl_scheduler.state.rows import ROW_KINDS, Row, RunRow, UrlRow, UrlState


def _upsert(columns: list[str]) -> str:
    return f"REPLACE INTO scheduler_urls ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


_FIELDS = [field.name for field in fields(UrlRow)]
# These columns keep the names that format 1 gave them.
_COLUMN_OF = {"seed_number": "backlog", "position": "turn", "distance": "barren", "has_new_links": "has_bred"}
_COLUMNS = [_COLUMN_OF.get(name, name) for name in _FIELDS]
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM scheduler_urls"
_UPSERT = _upsert(_COLUMNS)
_URL, _STORED = _COLUMNS.index("url"), _COLUMNS.index("stored")
_INDEXES = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = 'scheduler_urls'"
values_of = attrgetter(*_FIELDS)
_parts_of = attrgetter(*(field.name for field in fields(StoredCopy)))
_FLAGS = [place for place, field in enumerate(fields(UrlRow)) if field.type is bool]
_UNFINISHED = {
    "leased": "state IN ('released', 'unjudged')",
    "retrying": "state = 'retrying'",
    "queued": "state = 'queued'",
}
_SCHEMA = """
CREATE TABLE IF NOT EXISTS scheduler_rows (key TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS scheduler_urls (
    backlog INTEGER, url_key TEXT, url TEXT, host TEXT, run_id TEXT, state TEXT, priority INTEGER, turn INTEGER,
    is_product INTEGER, due_at REAL, release INTEGER, attempts INTEGER, reissues INTEGER, verdict TEXT,
    shape TEXT, depth INTEGER, parent TEXT, base TEXT, barren INTEGER, fingerprint TEXT, product TEXT,
    has_bred INTEGER, has_yield INTEGER, fetched_at REAL, stored TEXT,
    PRIMARY KEY (backlog, url_key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS queued ON scheduler_urls (run_id, shape, depth, turn) WHERE state = 'queued';
CREATE INDEX IF NOT EXISTS bases ON scheduler_urls (run_id, base) WHERE base != '';
CREATE INDEX IF NOT EXISTS products ON scheduler_urls (run_id, product) WHERE product != '';
CREATE INDEX IF NOT EXISTS depths ON scheduler_urls (run_id, depth)
    WHERE depth > 0 AND state IN ('released', 'retrying');
CREATE INDEX IF NOT EXISTS retrying ON scheduler_urls (run_id, host, due_at) WHERE state = 'retrying';
CREATE INDEX IF NOT EXISTS leased ON scheduler_urls (due_at) WHERE state IN ('released', 'unjudged');
"""
_TO_FORMAT_2 = """
ALTER TABLE scheduler_urls ADD final_url TEXT;
ALTER TABLE scheduler_urls ADD misses INTEGER DEFAULT 0;
ALTER TABLE scheduler_urls ADD reading TEXT DEFAULT '';
ALTER TABLE scheduler_urls ADD finds INTEGER DEFAULT 0;
ALTER TABLE scheduler_urls ADD repeats TEXT DEFAULT '';
ALTER TABLE scheduler_urls ADD may_differ INTEGER DEFAULT 0;
ALTER TABLE scheduler_urls ADD skip_until_run INTEGER DEFAULT 0;
ALTER TABLE scheduler_urls ADD skip_until REAL DEFAULT 0;
ALTER TABLE scheduler_urls ADD finder INTEGER;
ALTER TABLE scheduler_urls ADD basis TEXT DEFAULT '';
ALTER TABLE scheduler_urls ADD kept_reading TEXT DEFAULT '';
ALTER TABLE scheduler_urls ADD links BLOB DEFAULT x'';
ALTER TABLE scheduler_urls ADD links_note TEXT DEFAULT '';
ALTER TABLE scheduler_urls ADD doubts INTEGER DEFAULT 0;
ALTER TABLE scheduler_urls ADD is_repeated INTEGER DEFAULT 0;
ALTER TABLE scheduler_urls ADD is_counted INTEGER DEFAULT 0;
ALTER TABLE scheduler_urls ADD is_listing INTEGER DEFAULT 0;
ALTER TABLE scheduler_urls ADD is_barren INTEGER DEFAULT 0;
ALTER TABLE scheduler_urls ADD linked_at REAL DEFAULT 0;
ALTER TABLE scheduler_urls ADD prices TEXT DEFAULT '';
ALTER TABLE scheduler_urls ADD feed_words TEXT DEFAULT '';
ALTER TABLE scheduler_urls ADD feed_items BLOB DEFAULT x'';
ALTER TABLE scheduler_urls ADD is_by_page INTEGER DEFAULT 0;
ALTER TABLE scheduler_urls ADD is_summary INTEGER DEFAULT 0;
CREATE INDEX listings ON scheduler_urls (backlog) WHERE is_listing;
CREATE INDEX repeats ON scheduler_urls (backlog, repeats) WHERE repeats != '';
"""


def small_rows(db: sqlite3.Connection) -> Iterator[Row]:
    """Every row that is not a URL."""
    decoder = Decoder()
    return (decoder.decode(value, *ROW_KINDS) for (value,) in db.execute("SELECT value FROM scheduler_rows"))


class Tables:
    """Writes join the connection's open transaction; its owner commits."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.executescript(_SCHEMA)
        if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'repeats'").fetchone():
            db.executescript(f"BEGIN; {_TO_FORMAT_2} COMMIT;")

    def write(self, key: str, row: Row | None) -> None:
        if isinstance(row, UrlRow):
            self._db.execute(_UPSERT, _columns_of(row))
        elif row is not None:
            self._db.execute("REPLACE INTO scheduler_rows VALUES (?, ?)", (key, encode(row)))
        elif key.startswith("url/"):
            seed_number, _, url_key = key.removeprefix("url/").partition("/")
            self._db.execute("DELETE FROM scheduler_urls WHERE backlog = ? AND url_key = ?", (seed_number, url_key))
        else:
            self._db.execute("DELETE FROM scheduler_rows WHERE key = ?", (key,))

    @contextmanager
    def filling(self) -> Iterator[None]:
        """For empty tables. It is fastest in the order of the keys, and builds each index once, at the end."""
        self._db.execute("DELETE FROM scheduler_rows")  # opens the transaction, which a DROP would not
        indexes = self._db.execute(_INDEXES).fetchall()
        for name, _ in indexes:
            self._db.execute(f"DROP INDEX {name}")
        yield
        for _, creation in indexes:
            self._db.execute(creation)

    def write_urls(self, names: list[str], records: Iterable[dict[str, Any]]) -> None:
        """Takes the fields of any format's UrlRow. A column that a format lacked has its field's default."""
        names = [name for name in names if _COLUMN_OF.get(name, name) in _COLUMNS]
        values = itemgetter(*names)

        def columns(record: dict[str, Any]) -> tuple[object, ...]:
            if stored := record["stored"]:
                record["stored"] = _stored_column(record["url"], *stored.values())
            return values(record)  # type: ignore[no-any-return]

        self._db.executemany(_upsert([_COLUMN_OF.get(name, name) for name in names]), map(columns, records))

    def small_rows(self) -> Iterator[Row]:
        return small_rows(self._db)

    def url(self, seed_number: int, url_key: str) -> UrlRow | None:
        columns = self._db.execute(f"{_SELECT} WHERE backlog = ? AND url_key = ?", (seed_number, url_key)).fetchone()
        return _url_row(columns) if columns else None

    def urls_after(self, seed_number: int, url_key: str, limit: int) -> list[UrlRow]:
        return self._urls("WHERE backlog = ? AND url_key > ? ORDER BY url_key LIMIT ?", seed_number, url_key, limit)

    def queued(self, run_id: str, shape: str, limit: int) -> list[UrlRow]:
        where = "INDEXED BY queued WHERE state = 'queued' AND run_id = ? AND shape = ? ORDER BY depth, turn LIMIT ?"
        return self._urls(where, run_id, shape, limit)

    def with_base(self, run_id: str, base: str) -> UrlRow | None:
        return next(iter(self._urls("WHERE base != '' AND run_id = ? AND base = ? LIMIT 1", run_id, base)), None)

    def has_product(self, run_id: str, product: str) -> bool:
        query = "SELECT 1 FROM scheduler_urls WHERE product != '' AND run_id = ? AND product = ?"
        return self._db.execute(query, (run_id, product)).fetchone() is not None

    def repeats_of(self, row: UrlRow) -> list[UrlRow]:
        return self._urls(
            "INDEXED BY repeats WHERE repeats != '' AND backlog = ? AND repeats = ?", row.seed_number, row.url_key
        )

    def listings_outside(self, seed_number: int, run_id: str, linked_since: float) -> list[UrlRow]:
        where = "INDEXED BY listings WHERE is_listing AND backlog = ? AND run_id != ? AND linked_at > ?"
        return self._urls(where, seed_number, run_id, linked_since)

    def least_depth_out(self, run_id: str) -> int | None:
        where = "depth > 0 AND state IN ('released', 'retrying') AND run_id = ?"
        return self._select(f"SELECT min(depth) FROM scheduler_urls WHERE {where}", (run_id,)).fetchone()[0]  # type: ignore[no-any-return]

    def due_retries(self, run_id: str, host: str, now: float, limit: int) -> list[UrlRow]:
        where = "WHERE state = 'retrying' AND run_id = ? AND host = ? AND due_at <= ? ORDER BY due_at LIMIT ?"
        return self._urls(where, run_id, host, now, limit)

    def next_retry(self, run_id: str, host: str, now: float) -> float | None:
        """When the next one falls due, of those that are not due yet."""
        query = "SELECT min(due_at) FROM scheduler_urls WHERE state = 'retrying' AND run_id = ? AND host = ?"
        return self._select(f"{query} AND due_at > ?", (run_id, host, now)).fetchone()[0]  # type: ignore[no-any-return]

    def expired_leases(self, now: float, limit: int) -> list[UrlRow]:
        return self._urls("WHERE state IN ('released', 'unjudged') AND due_at <= ? LIMIT ?", now, limit)

    def unfinished(self, run: RunRow) -> Iterator[tuple[str, str, str]]:
        """Each URL with its state and its shape. Those that are still queued come last."""
        for index, states in _UNFINISHED.items():
            # That index is of all runs. It holds each row's seed, so other seeds' rows are not read.
            if index != "leased" or run.total(UrlState.RELEASED, UrlState.UNJUDGED):
                where = f"INDEXED BY {index} WHERE {states} AND backlog = ? AND run_id = ?"
                query = f"SELECT url, state, shape FROM scheduler_urls {where}"
                yield from self._select(query, (run.seed_numbers[0], run.run_id))

    def _urls(self, where: str, *parameters: object) -> list[UrlRow]:
        return [_url_row(values) for values in self._select(f"{_SELECT} {where}", parameters)]

    def _select(self, query: str, parameters: tuple[object, ...]) -> sqlite3.Cursor:
        return self._db.execute(query, parameters)


def _columns_of(row: UrlRow) -> list[object]:
    values = list(values_of(row))
    for place in _FLAGS:
        values[place] = +values[place]  # sqlite3 looks for an adapter for each bool, and not for an int
    if row.stored:
        values[_STORED] = _stored_column(row.url, *_parts_of(row.stored))
    return values


def _stored_column(own_url: str, url: str, *rest: object) -> str:
    return json.dumps(["" if url == own_url else url, *rest])


def _url_row(columns: tuple[Any, ...]) -> UrlRow:
    values = list(columns)
    for place in _FLAGS:
        values[place] = bool(values[place])
    if values[_STORED]:
        url, *rest = json.loads(values[_STORED])
        values[_STORED] = StoredCopy(url or values[_URL], *rest)
    row = UrlRow(*values)
    row.state, row.verdict = UrlState(row.state), Outcome(row.verdict) if row.verdict else None
    return row
