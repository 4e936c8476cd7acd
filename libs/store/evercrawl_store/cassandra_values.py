"""Typed columns as Cassandra has them. The rest of the store spells them as the JSON rows do."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from evercrawl_store.documents import rfc3339, write_stamp
from evercrawl_store.tables import Row, Table, Typed

_WRITTEN: dict[str, Callable[[str], object]] = {
    "price": Decimal,
    "fetched_at": lambda text: write_stamp(datetime.fromisoformat(text)) // 1000,
}
_READ: dict[str, Callable[[Any], str | None]] = {
    "price": "{:f}".format,
    "fetched_at": lambda moment: rfc3339(moment.replace(tzinfo=UTC)),
}


def to_cassandra(table: Table, typed: Typed) -> list[object]:
    """A missing text is empty, since each null is a tombstone that every later read must pass."""
    return [
        (_WRITTEN[name](value) if value else None) if name in _WRITTEN else value or ""
        for name, value in zip(table.typed, typed, strict=True)
    ]


def row_from_cassandra(table: Table, row: Sequence[Any]) -> Row:
    if not table.read:
        return Row._make(row)
    name, *values, stamp = row
    read = zip(table.read, values, strict=True)
    value = tuple(_READ[column](one) if column in _READ and one is not None else one or None for column, one in read)
    return Row(name, value, stamp)
