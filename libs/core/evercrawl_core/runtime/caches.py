"""Caches that are bounded by the size of what they hold."""

import sqlite3
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cached_property
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
DISK_BYTES = 512 * 2**20


class MemoryCache(Generic[K, V]):
    """Drops what was used least recently."""

    def __init__(self, limit: int, size_of: Callable[[V], int] = lambda _value: 1) -> None:
        self._room = limit
        self._size_of = size_of
        self._values: OrderedDict[K, V] = OrderedDict()

    def get(self, key: K) -> V | None:
        if key in self._values:
            self._values.move_to_end(key)
        return self._values.get(key)

    def put(self, key: K, value: V) -> V:
        self.discard(key)
        self._room -= self._size_of(value)
        while self._room < 0 and self._values:
            self.discard(next(iter(self._values)))
        self._values[key] = value
        return value

    def discard(self, key: K) -> None:
        if key in self._values:
            self._room += self._size_of(self._values.pop(key))


class DiskCache:
    """In a temporary file, which ends with the process. It drops the oldest, and a full disk only makes it miss."""

    def __init__(self, limit: int = DISK_BYTES) -> None:
        self._room = limit

    def get(self, name: str) -> bytes | None:
        with suppress(sqlite3.Error):
            for (value,) in self._db.execute("SELECT value FROM kept WHERE name = ?", (name,)).fetchall():
                return bytes(value)
        return None

    def put(self, name: str, value: bytes) -> None:
        with suppress(sqlite3.Error):
            self._room -= (
                len(value) * self._db.execute("INSERT OR IGNORE INTO kept VALUES (?, ?)", (name, value)).rowcount
            )
            while self._room < 0:
                oldest, size = self._db.execute("SELECT rowid, length(value) FROM kept ORDER BY rowid").fetchone()
                self._db.execute("DELETE FROM kept WHERE rowid = ?", (oldest,))
                self._room += size

    @cached_property
    def _db(self) -> sqlite3.Connection:
        db = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        db.execute("CREATE TABLE kept (name TEXT PRIMARY KEY, value BLOB)")
        return db
