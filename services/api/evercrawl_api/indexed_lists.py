"""Lists that the index chooses and orders. Their rows come from the store, so they are never older than it is."""

import json
import math
import time
from collections.abc import Callable, Mapping
from typing import Any

from evercrawl_api.index.index import Index
from evercrawl_api.index.selection import Position, Selection
from evercrawl_api.index.tables import Tables
from evercrawl_api.paging import SEARCH_SECONDS, Entries, Place, bad_cursor, place_in
from evercrawl_core.errors import UnavailableError
from evercrawl_store.documents import Document

DOWNLOADED_AT_ONCE = 1000
START: Place = ("index", "null")
Found = list[tuple[Position, tuple[str, ...]]]
Load = Callable[[Found], Mapping[Any, Document]]  # by position


class IndexedList:
    def __init__(self, index: Index, cursor: str | None, limit: int, format: str | None) -> None:
        """While the index is being built, a page is empty and has a `next`."""
        self._place = (not format and place_in(cursor)) or START
        self.after = _position_in(self._place)
        self.tables, words = index.current()
        if format and words:
            raise UnavailableError(f"{words} Try again in a moment.")
        self.note = {"message": words} if words else {}
        self.count = DOWNLOADED_AT_ONCE if format else limit + 1

    def entries(self, select: Callable[[Tables], Selection], load: Load) -> Entries:
        if self.tables is None:
            yield from self.waiting()
            return
        for found, reached in select(self.tables).steps(self.tables, self.after, self.count):
            rows = load(found) if found else {}
            yield from ((place_of(position), rows.get(position)) for position, _ in found)
            if reached and len(found) < self.count:
                yield place_of(reached), None

    def waiting(self) -> Entries:
        while True:  # until the page's time is up
            yield self._place, None
            time.sleep(SEARCH_SECONDS)


def place_of(position: Position) -> Place:
    return START[0], json.dumps(position, ensure_ascii=False)


def _position_in(place: Place) -> Position | None:
    try:
        match place[0] == START[0] and json.loads(place[1], parse_int=float):
            case None:
                return None
            case [None | str() | float() as value, str(name)] if not isinstance(value, float) or math.isfinite(value):
                f"{value}{name}".encode()  # half a character
                return value, name
    except (ValueError, RecursionError):
        pass
    raise bad_cursor()
