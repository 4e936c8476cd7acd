"""The tables of one machine: a SQLite file, which the scheduler's rows share so that both commit together."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.private_files import create_private, make_database_private
from evercrawl_store import sqlite_history
from evercrawl_store.documents import Document
from evercrawl_store.expiry_clock import ExpiryClock
from evercrawl_store.history import HAS_HOURS, History
from evercrawl_store.offers import shown
from evercrawl_store.partition_index import PartitionIndex
from evercrawl_store.sqlite_statements import creation, index_creation, query, upsert
from evercrawl_store.sqlite_upgrade import move_the_history, type_the_offers
from evercrawl_store.tables import BATCH, HISTORY, INDEXES, RUN_OFFERS, SHELVES, TABLES, Key, Row, Table, Typed

APPLICATION_ID = int.from_bytes(b"EvCr")
FORMAT_VERSION = 2
DEAD_LETTERS = Table("dead_letters", ("id",), value="record")  # a cluster has a topic for them
BACKLOG = Table("backlog", ("topic",), "number", "record")  # and for these
_VIEWS = (HISTORY, RUN_OFFERS)
_PLAIN_TABLES = [*(table for table in TABLES if table not in _VIEWS), DEAD_LETTERS, BACKLOG]
STORED_TABLES = [sqlite_history.TABLE, *(table.name for table in _PLAIN_TABLES)]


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
            self.db.execute("PRAGMA journal_mode = WAL")
            self._bring_to_this_format(is_new=True)
        if self.db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise FatalError(f"{self._path} is not a database of evercrawl.")
        if (version := self._version()) > FORMAT_VERSION:
            raise FatalError(f"{self._path} was written by a later release of evercrawl.")
        self._is_format_1 = version < FORMAT_VERSION and not create  # a command that only reads leaves it as it is
        if self._is_format_1:
            for statement in self._missing_tables():
                self.db.execute(statement.replace("CREATE TABLE", "CREATE TEMP TABLE"))
        elif version < FORMAT_VERSION:
            self._bring_to_this_format(is_new=False)
        # Each checkpoint waits for the disk, and by default fifty pages would bring one about.
        self.db.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 10000; PRAGMA cache_size = -20000"
        )

    def _bring_to_this_format(self, *, is_new: bool) -> None:
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            for statement in [
                *self._missing_tables(),
                *map(index_creation, INDEXES),
                *sqlite_history.CREATION * is_new,
            ]:
                self.db.execute(statement)
            if not is_new:
                type_the_offers(self.db)
                move_the_history(self.db)
            self.db.execute(upsert(SHELVES, True), (*HAS_HOURS, 0, None, "{}"))
            self.db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            self.db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _missing_tables(self) -> list[str]:
        present = {name for (name,) in self.db.execute("SELECT name FROM sqlite_master")}
        return [statement for table in _PLAIN_TABLES if table.name not in present for statement in creation(table)]

    async def put(
        self, table: Table, key: Key, value: str | bytes, stamp: int | None, seconds: int = 0, typed: Typed = ()
    ) -> None:
        if table is RUN_OFFERS:  # it shows the rows of the history
            return
        expires = (self._clock.latest() if self._clock else time.time()) + seconds if seconds else None
        own_stamp = time.time_ns() // 1000 if stamp is None else stamp
        try:
            if table is HISTORY:
                sqlite_history.put_observation(self.db, key, value, own_stamp, expires, typed)
            else:
                self.db.execute(upsert(table, stamp is None), (*key, own_stamp, expires, value, *typed))
        except sqlite3.DatabaseError as error:
            raise self._failure(error) from error

    async def put_first(self, table: Table, key: Key, value: str) -> bool:
        self._write(f"INSERT OR IGNORE INTO {table.name} VALUES ({'?, ' * len(key)}0, NULL, ?)", *key, value)
        return bool((await self.fetch(table, key))[0].value == value)

    async def delete(self, table: Table, key: Key, stamp: int) -> None:
        if self._is_format_1 or table not in _VIEWS:
            self._write(f"DELETE FROM {table.name} WHERE {' AND '.join(table.where(key))} AND stamp <= ?", *key, stamp)
        elif table is HISTORY:
            self._write(sqlite_history.DELETION, *key, stamp)

    async def fetch(
        self, table: Table, key: Key, after: str | None = None, *, descending: bool = False, limit: int = BATCH
    ) -> list[Row]:
        return [_row(table, row) for row in self._select(table, key, (after,) if after else (), descending, limit)]

    def scan(
        self,
        table: Table,
        keys: Iterable[Key] | None = None,
        *,
        after: str | None = None,
        descending: bool = False,
        batch: int = BATCH,
        within: tuple[str, str] | None = None,
    ) -> Iterator[Row]:
        if keys is None:  # the view has no index for the order of all its rows
            keys = sqlite_history.offer_keys(self.db) if table is HISTORY and not self._is_format_1 else [()]
        for key in keys:
            position: Key = (after,) if after else ()
            while True:
                rows = self._select(table, key, position, descending, batch, within or ())
                yield from (_row(table, row) for row in rows)
                if len(rows) < batch or len(key) == len(table.columns):
                    break
                position = rows[-1][len(key) - len(table.columns) :]
            after = None

    def offers_as_found(self, run_id: str) -> Iterator[Document]:
        """Those of a run, in the order of their pages."""
        columns = ", ".join(HISTORY.read).replace("price", "price_text")
        found = self.db.execute(f"SELECT {columns} FROM history WHERE run_id = ? ORDER BY position", (run_id,))
        rows = (Row(run_id, value, 0) for value in found)
        return shown(cell.document for _, cell in History(self, PartitionIndex(self), 0).cells(rows))

    def delete_expired(self) -> None:
        horizon = self._clock.earliest() if self._clock else 0
        for name in STORED_TABLES:
            self._write(f"DELETE FROM {name} WHERE expires < ?", horizon)

    def commit(self) -> None:
        self.db.commit()

    def close(self) -> None:
        self.db.close()

    def _select(self, table: Table, key: Key, after: Key, descending: bool, limit: int, within: Key = ()) -> list[Any]:
        statement = query(table, len(key), bool(after), descending, bool(within), not self._is_format_1)
        rows = self.db.execute(statement, (*key, *after, *within, time.time(), limit)).fetchall()
        if self._is_format_1 and table is HISTORY and self._version() > 1:
            raise FatalError(f"{self._path} was upgraded during this command, so the output is incomplete. Try again.")
        return rows

    def _version(self) -> int:
        return int(self.db.execute("PRAGMA user_version").fetchone()[0])

    def _write(self, statement: str, *values: object) -> None:
        try:
            self.db.execute(statement, values)
        except sqlite3.DatabaseError as error:
            raise self._failure(error) from error

    def _failure(self, error: sqlite3.DatabaseError) -> FatalError:
        return FatalError(f"Cannot write to {self._path}: {error}.")


def _row(table: Table, found: Any) -> Row:
    return Row(found[-1], found[1 : len(table.read) + 1] if table.read else found[1], found[0])
