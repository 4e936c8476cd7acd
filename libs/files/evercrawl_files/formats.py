"""The formats in which rows are written, each as a stream."""

import json
import sys
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from pathlib import Path
from typing import Any, BinaryIO

from evercrawl_files.columns import Rows
from evercrawl_files.csv_writer import write_csv


class Format(StrEnum):
    JSONL = auto()
    JSON = auto()
    CSV = auto()
    XLSX = auto()
    PARQUET = auto()

    @property
    def is_json(self) -> bool:
        return self in (Format.JSON, Format.JSONL)

    @property
    def is_binary(self) -> bool:
        return self in (Format.XLSX, Format.PARQUET)


def format_of(file: Path) -> Format | None:
    extension = file.suffix.lower().removeprefix(".").replace("ndjson", "jsonl")
    return Format(extension) if extension in list(Format) else None


def write_as(format: Format, rows: Rows, out: BinaryIO, columns: Sequence[str]) -> None:
    """JSON has all that the rows have, whatever the `columns`."""
    match format:
        case Format.JSONL:
            out.writelines(json_lines(rows))
        case Format.JSON:
            out.write(b"[")
            out.writelines((b",\n" if number else b"\n") + _json(row) for number, row in enumerate(rows))
            out.write(b"\n]\n")
        case Format.CSV:
            write_csv(rows, out, columns)
        case Format.XLSX:
            from evercrawl_files.xlsx_writer import write_xlsx

            write_xlsx(rows, out, columns)
        case Format.PARQUET:
            from evercrawl_files.parquet import tables_of, write_tables

            write_tables(tables_of(rows, columns), out, columns)


def json_lines(rows: Rows) -> Iterator[bytes]:
    return (_json(row) + b"\n" for row in rows)


def print_json_lines(rows: Rows) -> None:
    sys.stdout.buffer.writelines(json_lines(rows))
    sys.stdout.buffer.flush()


def _json(row: dict[str, Any]) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode()
