"""Rows as Arrow tables, with decimal prices, and as Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import islice
from typing import Any, BinaryIO

import pyarrow
import pyarrow.parquet

from evercrawl_files.columns import COUNTS, FRACTIONS, HISTORY_COLUMNS, PRICES, TIMES, TRUTHS, Rows

ROW_GROUP = 5000
_AMOUNT, _TEXT = pyarrow.decimal128(21, 6), pyarrow.string()
_TYPES = {
    **dict.fromkeys(PRICES, _AMOUNT),
    **dict.fromkeys(TIMES, pyarrow.timestamp("ms", "UTC")),
    **dict.fromkeys(("options", "specifications"), pyarrow.map_(_TEXT, _TEXT)),
    "unit_price": pyarrow.struct({"price": _AMOUNT, "unit": _TEXT}),
    "conditional_prices": pyarrow.list_(
        pyarrow.struct({"kind": _TEXT, "price": _AMOUNT, "label": _TEXT, "instalments": pyarrow.int32()})
    ),
    "quantity": pyarrow.struct({"amount": _AMOUNT, "unit": _TEXT, "count": pyarrow.int32()}),
    **dict.fromkeys(("flags", "reasons"), pyarrow.list_(_TEXT)),
    **dict.fromkeys(FRACTIONS, pyarrow.float64()),
    **dict.fromkeys(COUNTS, pyarrow.int32()),
    **dict.fromkeys(TRUTHS, pyarrow.bool_()),
}


def tables_of(rows: Rows, columns: Sequence[str] = HISTORY_COLUMNS) -> Iterator[Any]:
    remaining = map(_typed, rows)
    while group := list(islice(remaining, ROW_GROUP)):
        yield pyarrow.Table.from_pylist(group, _schema(columns))


def write_tables(tables: Iterable[Any], out: BinaryIO, columns: Sequence[str] = HISTORY_COLUMNS) -> None:
    # Statistics of every column and row group would stay in memory until the end.
    sought = [column for column in ("site", "price", "fetched_at", "at") if column in columns]
    with pyarrow.parquet.ParquetWriter(
        out, _schema(columns), compression="zstd", write_statistics=sought, write_page_checksum=True
    ) as writer:
        for table in tables:
            writer.write_table(table)


def _schema(columns: Sequence[str]) -> Any:
    return pyarrow.schema([(column, _TYPES.get(column, _TEXT)) for column in columns])


def _typed(row: dict[str, Any]) -> dict[str, Any]:
    return _with_decimals(row) | {
        "unit_price": row.get("unit_price") and _with_decimals(row["unit_price"]),
        "quantity": row.get("quantity") and row["quantity"] | {"amount": Decimal(row["quantity"]["amount"])},
        "conditional_prices": list(map(_with_decimals, row.get("conditional_prices", ()))),
        **{name: row.get(name) and datetime.fromisoformat(row[name]) for name in TIMES},
    }


def _with_decimals(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {name: Decimal(fields[name]) for name in PRICES if fields.get(name)}
