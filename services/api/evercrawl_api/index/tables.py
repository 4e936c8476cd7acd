"""The index's own SQLite tables, in a temporary file that goes with its process."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from evercrawl_api.index.words import SYMBOLS

_TABLES = f"""
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -100000;
CREATE TABLE offers (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, site TEXT, market TEXT, is_delisted INTEGER,
    name TEXT, price REAL, words TEXT, terms TEXT
);
CREATE VIRTUAL TABLE grams USING fts5(
    text, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '{SYMBOLS}'"
);
CREATE TABLE codes (code TEXT, offer TEXT, site TEXT, PRIMARY KEY (offer, code)) WITHOUT ROWID;
CREATE TABLE pairs (product TEXT, offer TEXT, site TEXT, status TEXT, PRIMARY KEY (product, offer)) WITHOUT ROWID;
CREATE TABLE products (
    id TEXT UNIQUE, standing TEXT, in_review INTEGER, name TEXT, price REAL, lowest REAL, gap REAL, rank INTEGER,
    offers INTEGER, sites TEXT, cheaper_sites TEXT, words TEXT, document TEXT
);
CREATE TABLE outdated (product TEXT PRIMARY KEY) WITHOUT ROWID;
"""
PRODUCT_ORDERS = ("name", "price", "lowest", "gap", "rank", "offers")
# Made once the tables are full, which is several times faster.
INDEXES = [
    *(f"offers ({columns}, id)" for columns in ("name", "price", "site, name", "site, price")),
    *(f"products ({column}, id)" for column in PRODUCT_ORDERS),
    *("products (standing, in_review)", "pairs (offer)", "pairs (status, product, offer)", "codes (code, site)"),
]
IN_LIST = "IN (SELECT value FROM json_each(?))"


def as_list(values: Iterable[object]) -> str:
    """The parameter of `IN_LIST`."""
    return json.dumps(list(values))


class Tables:
    """One connection for all threads, so each holds it only for a moment."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(_TABLES)
        self._lock = threading.Lock()

    def read(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._db:
            yield self._db
