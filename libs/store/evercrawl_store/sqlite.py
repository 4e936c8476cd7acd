"""The tables of one machine: a SQLite file, which the scheduler's rows share so that both commit together."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.private_files import create_private, make_database_private
from evercrawl_store.documents import Document
from evercrawl_store.expiry_clock import ExpiryClock
from evercrawl_store.offers import shown
from evercrawl_store.tables import BATCH, TABLES, Key, Row, Table, month_of

APPLICATION_ID = int.from_bytes(b"EvCr")
FORMAT_VERSION = 2
DEAD_LETTERS = Table("dead_letters", ("id",), value="record")  # a cluster has a topic for them
BACKLOG = Table("backlog", ("topic",), "number", "record")  # and for these
_FILE_TABLES = [*TABLES, DEAD_LETTERS, BACKLOG]


class EmptyFileError(FatalError):
    """Its writer may be making the tables at this moment."""


class SqliteBackend:
    """Writes join the open transaction of `db`, until someone commits it. No read stays open between batches."""

    def __init__(self, path: Path, *, create: bool) -> None:
        if not create and not path.exists():
            raise FatalError(f"{path} does not exist. Name a file with --db, or a cluster with EVERCRAWL_KAFKA.")
        self._path = path
        try:
            if create and str(path) != ":memory:":
                create_private(path)
            self.db = sqlite3.connect(path, timeout=30)
            self._check_format(create)
            make_database_private(path)
            self._clock = ExpiryClock(self.db) if create else None
        except (sqlite3.Error, OSError) as error:
            raise FatalError(f"{path} cannot be opened as a database of evercrawl: {error}.") from None

    def _check_format(self, create: bool) -> None:
        if not self.db.execute("SELECT 1 FROM sqlite_master").fetchone():
            if not create:
                raise EmptyFileError(f"{self._path} holds nothing yet.")
            self.db.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN; PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT_VERSION}; {''.join(map(_creation, _FILE_TABLES))} COMMIT;"
            )
        if self.db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise FatalError(f"{self._path} is not a database of evercrawl.")
        (version,) = self.db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise FatalError(f"{self._path} was written by a later release of evercrawl.")
        if version < FORMAT_VERSION:
            self._add_the_new_tables(for_good=create)
        # Each checkpoint waits for the disk, and by default fifty pages would bring one about.
        self.db.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 10000; PRAGMA cache_size = -20000"
        )

    def _add_the_new_tables(self, *, for_good: bool) -> None:
        """A command that only reads leaves the file as it is."""
        present = {name for (name,) in self.db.execute("SELECT name FROM sqlite_master")}
        script = "".join(_creation(table) for table in _FILE_TABLES if table.name not in present)
        if for_good:
            self.db.executescript(f"BEGIN; {script} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
        else:
            self.db.executescript(script.replace("CREATE TABLE", "CREATE TEMP TABLE"))

    async def put(self, table: Table, key: Key, value: str | bytes, stamp: int | None, seconds: int = 0) -> None:
        expires = (self._clock.latest() if self._clock else time.time()) + seconds if seconds else None
        self._write(
            _upsert(table, stamp is None), *key, time.time_ns() // 1000 if stamp is None else stamp, expires, value
        )

    async def put_first(self, table: Table, key: Key, value: str) -> bool:
        self._write(f"INSERT OR IGNORE INTO {table.name} VALUES ({'?, ' * len(key)}0, NULL, ?)", *key, value)
        return bool((await self.fetch(table, key))[0].value == value)

    async def delete(self, table: Table, key: Key, stamp: int) -> None:
        self._write(f"DELETE FROM {table.name} WHERE {' AND '.join(table.where(key))} AND stamp <= ?", *key, stamp)

    async def fetch(
        self, table: Table, key: Key, after: str | None = None, *, descending: bool = False, limit: int = BATCH
    ) -> list[Row]:
        return [Row._make(row[-3:]) for row in self._select(table, key, (after,) if after else (), descending, limit)]

    def scan(
        self,
        table: Table,
        keys: Iterable[Key] | None = None,
        *,
        after: str | None = None,
        descending: bool = False,
        batch: int = BATCH,
    ) -> Iterator[Row]:
        for key in [()] if keys is None else keys:
            position: Key = (after,) if after else ()
            while True:
                rows = self._select(table, key, position, descending, batch)
                yield from (Row._make(row[-3:]) for row in rows)
                if len(rows) < batch or len(key) == len(table.columns):
                    break
                position = rows[-1][:-2]
            after = None

    def offers_as_found(self, run_id: str) -> Iterator[Document]:
        """Those of a run, in the order of their pages."""
        query = (
            "SELECT history.document FROM run_offers JOIN history USING (offer_id, run_id) "
            "WHERE run_id = ? AND month = ? ORDER BY run_offers.rowid"
        )
        return shown(json.loads(text) for (text,) in self.db.execute(query, (run_id, month_of(run_id))))

    def delete_expired(self) -> None:
        horizon = self._clock.earliest() if self._clock else 0
        for table in _FILE_TABLES:
            self._write(f"DELETE FROM {table.name} WHERE expires < ?", horizon)

    def commit(self) -> None:
        self.db.commit()

    def close(self) -> None:
        self.db.close()

    def _select(self, table: Table, key: Key, after: Key, descending: bool, limit: int) -> list[Key]:
        query = _query(table, len(key), bool(after), descending)
        return self.db.execute(query, (*key, *after, time.time(), limit)).fetchall()

    def _write(self, statement: str, *values: object) -> None:
        try:
            self.db.execute(statement, values)
        except sqlite3.DatabaseError as error:
            raise FatalError(f"Cannot write to {self._path}: {error}.") from error


def _creation(table: Table) -> str:
    columns = ", ".join(table.columns)
    return (
        f"CREATE TABLE {table.name} ({columns}, stamp INTEGER, expires REAL, {table.value}, PRIMARY KEY ({columns}));"
        f"CREATE INDEX expiring_{table.name} ON {table.name} (expires) WHERE expires IS NOT NULL;"
    )


@cache
def _upsert(table: Table, always_wins: bool) -> str:
    updates = ", ".join(f"{column} = excluded.{column}" for column in ("expires", table.value))
    marks = "?, " * len(table.columns)
    return (
        f"INSERT INTO {table.name} VALUES ({marks}?, ?, ?) "
        f"ON CONFLICT DO UPDATE SET {updates}, stamp = max(stamp, excluded.stamp)"
        + " WHERE excluded.stamp >= stamp"
        * (not always_wins)
    )


@cache
def _query(table: Table, given: int, resumes: bool, descending: bool) -> str:
    """Its rows are the rest of the key, the value and the stamp."""
    rest = table.columns[given:] or table.columns[-1:]
    names, beyond = ", ".join(rest), f"{'<' if descending else '>'} ({', '.join('?' * len(rest))})"
    conditions = [*table.where(("",) * given), *[f"({names}) {beyond}"] * resumes, "coalesce(expires > ?, 1)"]
    return (
        f"SELECT {names}, {table.value}, stamp FROM {table.name} WHERE {' AND '.join(conditions)} "
        f"ORDER BY {names}{' DESC' * descending} LIMIT ?"
    )
