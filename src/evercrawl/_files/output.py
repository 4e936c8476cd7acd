"""Writes rows as JSON Lines, JSON, CSV or Parquet, as a stream."""

import csv
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from enum import StrEnum, auto
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO

from evercrawl_core.errors import FatalError
from evercrawl_core.records import Offer, OfferState

Rows = Iterable[dict[str, Any]]
COLUMNS = [
    *(field.name for field in fields(Offer)),
    *("site", "market", "offer_id", "run_id", "fetched_at", "price_evidence", "delisted_at"),
]
CHANGE_COLUMNS = [
    *("at", "kind", "reason", "site", "market", "offer_id", "run_id", "url", "name", "sku", "options"),
    *(f"{side}_{field.name}" for side in ("old", "new") for field in fields(OfferState)),
    *("id", "cursor"),
]
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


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
    if format == Format.PARQUET and find_spec("pyarrow") is None:
        raise FatalError("Parquet needs an extra: install evercrawl with [parquet].")
    if file and (file.is_dir() or not os.access(file if file.exists() else file.parent, os.W_OK)):
        raise FatalError(f"Cannot write to {file}.")


def write_rows(
    rows: Rows, format: Format, file: Path | None, columns: Sequence[str] = COLUMNS, *, appends: bool = False
) -> None:
    """JSON has all that the rows have, whatever the `columns`."""
    write = partial(_WRITERS[format], columns=columns) if format in (Format.CSV, Format.PARQUET) else _WRITERS[format]
    if file is None:
        write(rows, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    elif appends or (file.exists() and not file.is_file()):
        with file.open("ab") as stream:
            write(rows, stream)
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


def _write_csv(rows: Rows, out: BinaryIO, columns: Sequence[str]) -> None:
    text = io.TextIOWrapper(out, encoding="utf-8", newline="")
    try:
        writer = csv.writer(text)
        writer.writerow(columns)
        writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    finally:
        text.detach()


def _cell(value: object) -> str:
    """A spreadsheet would run a shop's text as a formula."""
    text = "" if value in (None, [], {}) else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if _FORMULA.match(text) else text


def _write_parquet(rows: Rows, out: BinaryIO, columns: Sequence[str]) -> None:
    from evercrawl._files.parquet import tables_of, write_tables

    write_tables(tables_of(rows, columns), out, columns)


_WRITERS: dict[Format, Callable[..., None]] = {
    Format.JSONL: _write_jsonl,
    Format.JSON: _write_json,
    Format.CSV: _write_csv,
    Format.PARQUET: _write_parquet,
}
