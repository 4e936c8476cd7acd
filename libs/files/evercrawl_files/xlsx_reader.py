"""Reads a workbook's cells as a CSV of it would have them, in bounded time and memory."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, time, timedelta
from itertools import tee
from typing import Any

from openpyxl import load_workbook

from evercrawl_core.catalog.fields import EXACT_IN_A_FLOAT
from evercrawl_core.errors import FatalError
from evercrawl_core.seeds.typed_text import trimmed
from evercrawl_files.table_cells import Cell, Row, Unreadable
from evercrawl_files.xlsx_limits import CheckedPackage, WorkbookLimits, too_large
from evercrawl_files.xlsx_ranges import SheetRanges

_UNCALCULATED = Unreadable("is a formula with no result; open the file in a spreadsheet, and save it")


@dataclass(frozen=True)
class Sheet:
    name: str
    is_hidden: bool
    rows: Iterator[Row]


class Workbook:
    def __init__(self, content: bytes, limits: WorkbookLimits) -> None:
        self._content, self._limits = content, limits
        self._cells = self._characters = 0

    def sheets(self) -> Iterator[Sheet]:
        with _explained():
            package = CheckedPackage(self._content, self._limits)
            values = _load(package, data_only=True)
            # Only a second reading tells a formula that was never calculated from an empty cell.
            formulas = _load(package, data_only=False) if package.has_formulas else values
        for sheet, written in zip(values, formulas, strict=True):
            yield Sheet(sheet.title, sheet.sheet_state != "visible", self._rows(sheet, written, package))

    def _rows(self, sheet: Any, written: Any, package: CheckedPackage) -> Iterator[Row]:
        with _explained():
            ranges, limits = SheetRanges(package, sheet._worksheet_path), self._limits
            readings = tee(sheet.rows) if written is sheet else (sheet.rows, written.rows)
            for number, (row, written_row) in enumerate(zip(*readings, strict=True), 1):
                cells = ranges.filled(number, list(map(_cell, row, written_row)))
                self._cells += len(cells) or 1
                self._characters += sum(len(cell) for cell in cells if isinstance(cell, str))
                if self._cells > limits.cells or self._characters > limits.unpacked_bytes:
                    raise too_large(f"has over {limits.cells:,} cells, or {limits.unpacked_bytes // 2**20} MiB of text")
                if cells:
                    links = ranges.links(number, [cell.value for cell in written_row])
                    yield Row(f"sheet {sheet.title}, row {number}", cells, links=links)


def _load(package: CheckedPackage, *, data_only: bool) -> list[Any]:
    warnings.filterwarnings("ignore", module="openpyxl")  # of what it could not save again
    sheets: list[Any] = load_workbook(package.file, read_only=True, data_only=data_only, keep_links=False).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state too small a size
    return sheets


def _cell(cell: Any, written: Any) -> Cell:
    value = cell.value
    if value is None:
        return _UNCALCULATED if written.data_type == "f" and cell.data_type != "str" else ""
    if cell.data_type == "e":
        return Unreadable(f"is the error {value}")
    if isinstance(value, date | time | timedelta):
        return Unreadable(f"is a date or a time, {value}; format the cell as text, and type it again", str(value))
    if isinstance(value, str):
        return trimmed(value.replace("_x000D_", ""))  # how Excel spells a carriage return
    if isinstance(value, bool):
        return str(value)
    if abs(value) >= EXACT_IN_A_FLOAT:
        return Unreadable(
            f"is the number {value:.5E}, too long to be exact; format the cell as text, and type it again"
        )
    if value % 1:
        return float(value)  # as text, 1.234 would be ambiguous
    return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except FatalError:
        raise
    except Exception as error:  # openpyxl raises whatever a damaged part leads to
        raise FatalError(f"The file cannot be read as xlsx: {error!s:.200}. Save it as xlsx or CSV.") from None
