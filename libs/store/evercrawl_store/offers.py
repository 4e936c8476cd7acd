"""An offer's row, which may hold more than users see: under `memory` and `source`, what the writer remembers of it."""

from collections.abc import Iterable, Iterator
from enum import StrEnum, auto

import orjson

from evercrawl_store.documents import Document
from evercrawl_store.tables import Typed

MEMORY, SOURCE = "memory", "source"
NEW_IN_FORMAT_2 = ("image", "quantity")
_INDEXED = (
    *("site", "offer_id", "name", "brand", "sku", "gtin", "mpn", "options", "market", "seller"),
    *("price", "currency", "availability", "condition", "flags", "delisted_at"),
)


class State(StrEnum):
    LISTED = auto()
    DELISTED = auto()
    MERGED = auto()
    WITHDRAWN = auto()


def shown(rows: Iterable[Document | None]) -> Iterator[Document]:
    return (public(row) for row in rows if row and not row.get(MEMORY, {}).get("is_withdrawn"))


def public(row: Document) -> Document:
    shown = {name: value for name, value in row.items() if name not in (MEMORY, SOURCE)}
    return shown | {name: row.get(name) for name in NEW_IN_FORMAT_2}


def source_url(row: Document) -> str:
    """The page that a row was read from, which may be a copy of the offer's own."""
    return str(row.get(SOURCE, {}).get("url") or row["url"])


def descriptions_in(row: Document | None) -> list[str]:
    """The names of those that were stored with a latest row's observation."""
    return list((row or {}).get(MEMORY, {}).get("descriptions", ()))


def indexed_part(row: Document | None) -> Document | None:
    """What lists are searched, sorted and filtered by. None for an offer that they leave out."""
    if row is None or state_of(row) in (State.MERGED, State.WITHDRAWN):
        return None
    return {name: row.get(name) for name in _INDEXED}


def state_of(row: Document | None) -> State:
    if row and "merged_into" in row:
        return State.MERGED
    if not row or row.get(MEMORY, {}).get("is_withdrawn"):
        return State.WITHDRAWN
    return State.DELISTED if row["delisted_at"] else State.LISTED


def latest_columns(row: Document | None) -> Typed:
    """Only a listed offer has a price and a stock there, so that no query takes an old one for today's."""
    state, row = state_of(row), row or {}
    live, variant = row if state == State.LISTED else {}, " / ".join(row.get("options", {}).values()) or None
    named = map(row.get, ("market", "url", "name", "sku", "gtin"))
    return state.value, *named, variant, *map(live.get, ("price", "currency", "availability")), row.get("fetched_at")


def history_columns(site: str | None, row: Document | None) -> Typed:
    return site, *map((row or {}).get, ("price", "currency", "availability", "fetched_at"))


def as_json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS).decode()
