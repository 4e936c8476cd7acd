"""Writes offers as JSON Lines, JSON, CSV or Parquet, as a stream."""

import csv
import io
import json
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import fields
from datetime import datetime
from decimal import Decimal
from enum import StrEnum, auto
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from evercrawl_core.errors import FatalError
from evercrawl_core.records import Offer

Rows = Iterable[dict[str, Any]]
COLUMNS = [*(field.name for field in fields(Offer)), "site", "market", "offer_id", "run_id", "fetched_at"]
_PRICES = ("price", "regular_price")
_ROW_GROUP = 20_000


class Format(StrEnum):
    JSONL = auto()
    JSON = auto()
    CSV = auto()
    PARQUET = auto()


def format_of(file: Path) -> Format | None:
    extension = file.suffix.lower().removeprefix(".").replace("ndjson", "jsonl")
    return Format(extension) if extension in list(Format) else None


def check_output(format: Format, file: Path | None) -> None:
    """For calling before a long job, so that it does not fail at its end."""
    if format == Format.PARQUET:
        _arrow()
    if file and (file.is_dir() or not os.access(file if file.exists() else file.parent, os.W_OK)):
        raise FatalError(f"Cannot write to {file}.")


def write_rows(rows: Rows, format: Format, file: Path | None) -> None:
    write = _WRITERS[format]
    if file is None:
        write(rows, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    elif file.exists() and not file.is_file():
        with file.open("wb") as device:
            write(rows, device)
    else:
        # A failure halfway must not leave something that looks like a whole export.
        draft = file.resolve().with_name(f".{file.name}.partial")
        try:
            with draft.open("wb") as out:
                write(rows, out)
            draft.replace(file.resolve())
        finally:
            draft.unlink(missing_ok=True)


def _json(row: dict[str, Any]) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode()


def _write_jsonl(rows: Rows, out: BinaryIO) -> None:
    out.writelines(_json(row) + b"\n" for row in rows)


def _write_json(rows: Rows, out: BinaryIO) -> None:
    out.write(b"[")
    out.writelines((b",\n" if number else b"\n") + _json(row) for number, row in enumerate(rows))
    out.write(b"\n]\n")


def _write_csv(rows: Rows, out: BinaryIO) -> None:
    text = io.TextIOWrapper(out, encoding="utf-8", newline="")
    try:
        writer = csv.writer(text)
        writer.writerow(COLUMNS)
        writer.writerows([_cell(row.get(column)) for column in COLUMNS] for row in rows)
    finally:
        text.detach()


def _cell(value: object) -> str:
    """A spreadsheet would run a shop's text as a formula."""
    text = "" if value in (None, [], {}) else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def _write_parquet(rows: Rows, out: BinaryIO) -> None:
    arrow = _arrow()
    amount, text = arrow.decimal128(21, 6), arrow.string()
    condition = arrow.struct({"kind": text, "price": amount, "label": text, "instalments": arrow.int32()})
    types = {
        **dict.fromkeys(_PRICES, amount),
        **dict.fromkeys(("options", "specifications"), arrow.map_(text, text)),
        "unit_price": arrow.struct({"price": amount, "unit": text}),
        "conditional_prices": arrow.list_(condition),
        "flags": arrow.list_(text),
        "fetched_at": arrow.timestamp("ms", "UTC"),
    }
    schema = arrow.schema([(column, types.get(column, text)) for column in COLUMNS])
    remaining = map(_typed, rows)
    with arrow.parquet.ParquetWriter(out, schema, compression="zstd") as writer:
        while group := list(islice(remaining, _ROW_GROUP)):
            writer.write_table(arrow.Table.from_pylist(group, schema))


def _typed(row: dict[str, Any]) -> dict[str, Any]:
    return _with_decimals(row) | {
        "unit_price": row["unit_price"] and _with_decimals(row["unit_price"]),
        "conditional_prices": list(map(_with_decimals, row["conditional_prices"])),
        "fetched_at": datetime.fromisoformat(row["fetched_at"]),
    }


def _with_decimals(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {name: Decimal(fields[name]) for name in _PRICES if fields.get(name)}


def _arrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise FatalError("Parquet needs an extra: install evercrawl with [parquet].") from None
    return pyarrow


_WRITERS: dict[Format, Callable[[Rows, BinaryIO], None]] = {
    Format.JSONL: _write_jsonl,
    Format.JSON: _write_json,
    Format.CSV: _write_csv,
    Format.PARQUET: _write_parquet,
}
