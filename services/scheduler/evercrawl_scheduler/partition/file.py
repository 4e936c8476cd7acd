"""A partition's SQLite file: a cache of its changelog, which knows how far it has read."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from confluent_kafka import KafkaError, Message

from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.topics import Topic, spec_of
from evercrawl_core.errors import BadRecordError, UnreadableRecordError
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.private_files import JOURNAL_SUFFIXES, create_private
from evercrawl_scheduler.partition.rebuild import Rebuild
from evercrawl_scheduler.state.rows import ROW_KINDS, Row
from evercrawl_scheduler.state.tables import Tables

# A file that has not seen the end of its changelog for this long may have missed deletions.
MAX_AGE_SECONDS = int(spec_of(Topic.CHANGELOG).config["delete.retention.ms"]) / 1000
_MACHINES_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_NOMEM", "SQLITE_CANTOPEN", "SQLITE_BUSY")


class PartitionFile:
    """Whoever holds `lock` may use it: the partition's owner for its whole ownership, or else the standby."""

    def __init__(self, folder: Path, partition: int, topic_id: str, decoder: Decoder) -> None:
        self.partition = partition
        self.lock = threading.Lock()
        self.epoch = 0  # changes whenever the standby's place in the changelog is no longer the file's
        self._path = folder / f"{partition}.db"
        self._scratch_path = folder / f"{partition}.rebuild"
        self._scratch_path.unlink(missing_ok=True)
        self._topic_id = topic_id
        self._decoder = decoder
        self.offset = 0
        self._synced_at = 0.0
        self._rebuild: Rebuild | None = None
        try:
            if self._open() != topic_id:
                self.discard("it belongs to another topic")
        except sqlite3.DatabaseError as error:
            if not _blames_the_file(error):
                raise
            self.discard(str(error))

    def discard_if_stale(self) -> None:
        if abs(time.time() - self._synced_at) > MAX_AGE_SECONDS:
            self.discard("it may have missed deletions")

    def discard(self, reason: str) -> None:
        log.info("discarding a partition's file", partition=self.partition, reason=reason)
        self._db.close()
        self._drop_the_rebuild()
        for suffix in (*JOURNAL_SUFFIXES, ""):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        self.epoch += 1
        self._open()

    @contextmanager
    def discarded_if_damaged(self) -> Iterator[None]:
        """The error still ends the process, but the next one does not meet it again."""
        try:
            yield
        except (sqlite3.DatabaseError, UnreadableRecordError) as error:
            if _blames_the_file(error):
                self.discard(str(error))
            raise

    def apply(self, messages: Iterable[Message]) -> bool:
        """Takes the next part of the changelog. Returns whether that reached its end."""
        offset, is_at_end, latest = self.offset, False, dict[bytes, bytes | None]()
        for message in messages:
            error, position = message.error(), message.offset() or 0
            if error is not None:
                if error.code() == KafkaError._PARTITION_EOF:
                    offset, is_at_end = max(offset, position), True
            elif position >= offset:
                latest[message.key() or b""], offset = message.value(), position + 1
        if not self.offset and latest and not is_at_end:
            self._rebuild = Rebuild(self._scratch_path)
        if self._rebuild is None:
            with self._or_nothing():
                for key, value in sorted(latest.items()):
                    if value is None or (row := self._decoded(value)):
                        self.tables.write(key.decode(errors="replace"), None if value is None else row)
            self.commit(offset, is_at_end=is_at_end)
            return is_at_end
        self._rebuild.add(latest.items())
        self.offset = offset
        if is_at_end:
            self.finish_rebuilding()
        return is_at_end

    def finish_rebuilding(self) -> None:
        """Call it at the changelog's end, before the tables are used.

        The standby's other copies fall behind meanwhile. That loses nothing: a new owner first reads what it lacks.
        """
        if self._rebuild:
            with self._or_nothing():
                self._rebuild.fill(self.tables, self._decoded)
            self.commit(self.offset, is_at_end=True)
            self._drop_the_rebuild()
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def commit(self, offset: int, *, is_at_end: bool) -> None:
        synced_at = time.time() if is_at_end else self._synced_at
        self._db.execute("UPDATE changelog SET offset = ?, synced_at = ?", (offset, synced_at))
        self._db.commit()
        self.offset, self._synced_at = offset, synced_at

    def rollback(self) -> None:
        self._db.rollback()

    @contextmanager
    def _or_nothing(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.rollback()
            raise

    def _decoded(self, value: bytes) -> Row | None:
        try:
            return self._decoder.decode(value, *ROW_KINDS)
        except BadRecordError as error:
            log.error("no scheduler wrote this to the changelog", partition=self.partition, reason=str(error))
            return None

    def _drop_the_rebuild(self) -> None:
        if self._rebuild:
            self._rebuild.close()
        self._rebuild = None

    def _open(self) -> str:
        create_private(self._path)
        self._db = sqlite3.connect(self._path, check_same_thread=False)
        self._db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -4000;"
            "PRAGMA wal_autocheckpoint = 10000; PRAGMA secure_delete = FAST;"
            "CREATE TABLE IF NOT EXISTS changelog (topic_id TEXT, offset INTEGER, synced_at REAL);"
        )
        self.tables = Tables(self._db)
        with self._db:
            self._db.execute(
                "INSERT INTO changelog SELECT ?, 0, ? WHERE NOT EXISTS (SELECT * FROM changelog)",
                (self._topic_id, time.time()),
            )
        topic_id, self.offset, self._synced_at = self._db.execute("SELECT * FROM changelog").fetchone()
        return str(topic_id)


def _blames_the_file(error: Exception) -> bool:
    """In doubt it does: damage shows in many ways, and a needless rebuild costs only time."""
    return not getattr(error, "sqlite_errorname", "").startswith(_MACHINES_FAULTS)
