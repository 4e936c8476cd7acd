"""Gathers a whole changelog for an empty file, so that each row is decoded and written only once."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from evercrawl_core.contracts.codec import HEADER_BYTES, MARKER, Schema, fields_as_written, read_schema, schema_versions
from evercrawl_core.errors import BadRecordError
from evercrawl_core.runtime.private_files import create_private
from evercrawl_scheduler.state.rows import Row
from evercrawl_scheduler.state.tables import Tables

Entry = tuple[bytes, bytes | None]  # a record's key and its value
Decode = Callable[[bytes], Row | None]  # it reports a broken record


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

    def fill(self, tables: Tables, decode: Decode) -> None:
        """Nearly all rows are URLs, whose fields go straight into their columns."""
        with tables.filling():
            for header, values in groupby(self._latest_values(), lambda value: value[:HEADER_BYTES]):
                if schema := _url_schemas().get(header):
                    names = [field["name"] for field in schema.parsed["fields"]]
                    tables.write_urls(names, _fields_of(values, schema, decode))
                else:
                    for row in filter(None, map(decode, values)):
                        tables.write(row.key, row)

    def _latest_values(self) -> Iterator[bytes]:
        """Of the rows that are not deleted, by key."""
        query = (
            "SELECT (SELECT value FROM records WHERE rowid = last) "
            "FROM (SELECT max(rowid) AS last FROM records GROUP BY key ORDER BY key)"
        )
        return (value for (value,) in self._db.execute(query) if value is not None)

    def close(self) -> None:
        self._db.close()
        self._path.unlink(missing_ok=True)


@cache
def _url_schemas() -> dict[bytes, Schema]:
    schemas = (read_schema(folder / "evercrawl.UrlRow.avsc") for folder in schema_versions())
    return {MARKER + schema.fingerprint: schema for schema in schemas}


def _fields_of(values: Iterable[bytes], schema: Schema, decode: Decode) -> Iterator[dict[str, Any]]:
    for value in values:
        try:
            yield fields_as_written(value, schema)
        except BadRecordError:
            decode(value)
