"""Gathers a whole changelog for an empty file, so that each row is decoded and written only once."""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from evercrawl_core.runtime.private_files import create_private

Entry = tuple[bytes, bytes | None]  # a record's key and its value


class Rebuild:
    """Nothing of it need survive a crash, since the partition's file stays empty until it is done."""

    def __init__(self, path: Path) -> None:
        self._path = path
        create_private(path)
        self._db = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
        self._db.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -2000;"
            "CREATE TABLE records (key BLOB, value BLOB); BEGIN"
        )

    def add(self, entries: Iterable[Entry]) -> None:
        self._db.executemany("INSERT INTO records VALUES (?, ?)", entries)

    def latest_values(self) -> Iterator[bytes]:
        """Of the rows that are not deleted, by key."""
        query = (
            "SELECT (SELECT value FROM records WHERE rowid = last) "
            "FROM (SELECT max(rowid) AS last FROM records GROUP BY key ORDER BY key)"
        )
        return (value for (value,) in self._db.execute(query) if value is not None)

    def close(self) -> None:
        self._db.close()
        self._path.unlink(missing_ok=True)
