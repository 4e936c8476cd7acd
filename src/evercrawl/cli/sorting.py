"""Sorts more rows than memory should hold."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any

Row = Mapping[str, Any]


def sorted_on_disk(rows: Iterable[Row], key: Callable[[Row], str]) -> Iterator[dict[str, Any]]:
    with closing(sqlite3.connect("")) as scratch:
        scratch.execute("CREATE TABLE rows (key TEXT, document TEXT)")
        scratch.executemany("INSERT INTO rows VALUES (?, ?)", ((key(one), json.dumps(one)) for one in rows))
        yield from (json.loads(text) for (text,) in scratch.execute("SELECT document FROM rows ORDER BY key"))


def in_natural_order(text: str) -> str:
    """P2 before P10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), text.casefold())
