"""The file that is being copied. It stays as it is: a scratch copy is upgraded, and takes what was spooled."""

import json
import math
import shutil
import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from evercrawl.embedded.database import Database
from evercrawl.embedded.file_lock import InUseError, lock_file
from evercrawl_core.errors import FatalError
from evercrawl_core.web.urls import digest
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.tables import Key, Table, Typed

_FINGERPRINTED = ("seeds", "runs", "offers", "catalog", "catalog_state", "matches", "notify_rules")


class StoredRow(NamedTuple):
    """The arguments of `Backend.put`, after the table."""

    key: Key
    value: Any
    stamp: int
    seconds: int
    typed: Typed


class Source:
    def __init__(self, database: Database, fingerprint: str, left_out: Collection[str]) -> None:
        self.database, self.store = database, database.store
        self.fingerprint = digest(fingerprint, *sorted(left_out))  # it changes with what the file holds
        # It stays the same as the file crawls on.
        self.origin = min((run["run_id"] for run in self.store.runs.of_site(None)), default=fingerprint)
        self.left_out = set(left_out)  # sites
        self._left_out_by_column = {
            "site": self.left_out,
            "scope": self.left_out,
            "run_id": {run["run_id"] for site in left_out for run in self.store.runs.of_site(site)},
            "offer_id": {offer_id for site in left_out for offer_id, _ in self.store.offers.cells_of_site(site)},
        }

    def rows(self, table: Table, where: str = "1", *values: object) -> Iterator[StoredRow]:
        """With the time that each has left. The rows of sites that are left out are passed over."""
        typed, size = (name.replace("price", "price_text") for name in table.typed), len(table.columns)
        columns = ", ".join((*table.columns, table.value, "stamp", "expires", *typed))
        unwanted = [(at, self._left_out_by_column.get(name, ())) for at, name in enumerate(table.columns)]
        for row in self.database.file.db.execute(f"SELECT {columns} FROM {table.name} WHERE {where}", values):
            value, stamp, expires = row[size : size + 3]
            seconds = 0 if expires is None else math.ceil(expires - time.time())
            if (expires is None or seconds > 0) and not any(row[at] in names for at, names in unwanted):
                yield StoredRow(row[:size], value, stamp, seconds, row[size + 3 :])


@contextmanager
def scratch_copy(path: Path) -> Iterator[tuple[Path, str]]:
    """With a fingerprint of the file. It holds the file's lock, so nothing crawls into it meanwhile."""
    folder = Path(f"{path.resolve()}.copying")  # the same each time, so that a killed copy's is removed
    with closing(SqliteBackend(path, create=False)) as file, _lock(path):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        try:
            with closing(sqlite3.connect(folder / "scratch.db")) as scratch:
                file.db.backup(scratch)
            if (spool := Path(f"{path.resolve()}.seeds")).is_dir():
                shutil.copytree(spool, folder / "scratch.db.seeds")
            yield folder / "scratch.db", _fingerprint(file.db, sorted(one.name for one in spool.glob("*")))
        finally:
            shutil.rmtree(folder)


def _lock(path: Path) -> TextIO:
    try:
        return lock_file(path)
    except InUseError:
        raise FatalError(f"{path} is in use. Stop its evercrawl first, or both would crawl and notify.") from None


def _fingerprint(db: sqlite3.Connection, spooled: list[str]) -> str:
    """Each write raises a stamp."""
    sums = "count(*), max(stamp), sum(stamp % 1000003)"
    tables = [db.execute(f"SELECT {sums} FROM {name}").fetchone() for name in _FINGERPRINTED]
    return digest(json.dumps([tables, spooled]))
