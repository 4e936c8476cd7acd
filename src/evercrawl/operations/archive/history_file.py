"""One run's observations as one Parquet file."""

import json
import sqlite3
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import pyarrow
import pyarrow.parquet

from evercrawl.operations.archive.destination import ArchiveError, Destination, place_of
from evercrawl_files.parquet import ROW_GROUP, tables_of, write_tables
from evercrawl_store.documents import Document
from evercrawl_store.offers import public
from evercrawl_store.store import Store


class HistoryFile:
    """The store's rows are held still in `scratch`. Rows that only the file has were purged, and stay in it."""

    def __init__(self, store: Store, destination: Destination, run: Document, scratch: sqlite3.Connection) -> None:
        self.name = f"history/{place_of(run)}.parquet"
        self._dropped_name = f"dropped/{place_of(run)}.parquet"
        self._destination = destination
        self._is_dropped = bool(run["dropped_at"])
        self._scratch = scratch
        scratch.executescript(
            "DROP TABLE IF EXISTS history;"
            "CREATE TABLE history (offer_id TEXT PRIMARY KEY, stamp INTEGER, document TEXT)"
        )
        keys, insert = store.offers.keys_of_run(run["run_id"]), "INSERT INTO history VALUES (?, ?, ?)"
        while batch := list(islice(keys, ROW_GROUP)):
            scratch.executemany(insert, [(one, key.stamp, None) for one, key in batch if key.document is None])
            for cell in store.offers.in_run(run["run_id"], [one for one, key in batch if key.document is not None]):
                if cell.document:
                    scratch.execute(insert, (cell.document["offer_id"], cell.stamp, json.dumps(public(cell.document))))

    def bring_up_to_date(self) -> int:
        """Returns how many of the store's rows it wrote. Afterwards all of them have been read back."""
        if self._is_dropped:
            if self._destination.has(self.name):
                self._destination.move(self.name, self._dropped_name)  # it may be the only copy
            return 0
        if self._is_whole():
            return 0
        stored = self._scratch.execute("SELECT document FROM history WHERE document IS NOT NULL")
        purged = (
            table.filter([not self._find(one) for one in table["offer_id"].to_pylist()]) for table in self._read()
        )
        with self._destination.create(self.name) as out:
            write_tables(chain(filter(len, purged), tables_of(json.loads(text) for (text,) in stored)), out)
        if not self._is_whole():
            raise ArchiveError(f"{self.name} does not read back as it was written")
        return self.count

    @property
    def count(self) -> int:
        return int(self._scratch.execute("SELECT count(document) FROM history").fetchone()[0])

    def stamps(self) -> Iterator[tuple[str, int]]:
        return self._scratch.execute("SELECT offer_id, stamp FROM history")

    def _is_whole(self) -> bool:
        equal = 0
        for table in self._read():
            found = list(map(self._find, table["offer_id"].to_pylist()))
            texts = [row[0] for row in found if row]
            if None in texts:
                return False
            for wanted in tables_of(map(json.loads, texts)):
                if table.filter(list(map(bool, found))).to_pylist() != wanted.to_pylist():
                    return False
            equal += len(texts)
        return equal == self.count

    def _find(self, offer_id: str) -> Any:
        return self._scratch.execute("SELECT document FROM history WHERE offer_id = ?", (offer_id,)).fetchone()

    def _read(self) -> Iterator[Any]:
        if not self._destination.has(self.name):
            return
        try:
            with self._destination.open(self.name) as source:
                file = pyarrow.parquet.ParquetFile(source, page_checksum_verification=True)
                yield from (pyarrow.Table.from_batches([batch]) for batch in file.iter_batches(ROW_GROUP))
        except (pyarrow.ArrowException, OSError) as error:
            raise ArchiveError(f"{self.name} cannot be read. If it is damaged, move it away: {error}") from None
