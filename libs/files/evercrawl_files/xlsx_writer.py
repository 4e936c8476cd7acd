"""Rows as a workbook: prices and counts are numbers, times are dates, and everything else is text."""

import json
import shutil
import tempfile
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell

from evercrawl_files.columns import COUNTS, FRACTIONS, PRICES, TIMES, TRUTHS, Rows

ROWS_PER_SHEET = 2**20 - 1  # below the header
MAX_CELL_UNITS = 32_767  # of UTF-16, where a character takes one or two
EXACT_DIGITS = 15
LONG_TEXTS = "Long texts"
_WIDTHS = {"url": 40, "name": 40} | dict.fromkeys(TIMES, 20)


def write_xlsx(rows: Rows, out: BinaryIO, columns: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "rows.xlsx")
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True, "remove_timezone": True})
        sheets = _Sheets(book, columns)
        for row in rows:
            sheets.add(row)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        with file.open("rb") as packed:
            shutil.copyfileobj(packed, out)


class _Sheets:
    """Rows that one sheet cannot hold go on in the next, and a text that no cell can hold on a sheet of its own."""

    def __init__(self, book: Any, columns: Sequence[str]) -> None:
        self._book = book
        self._columns = columns
        self._formats = {
            name: book.add_format({"num_format": code})
            for name, code in (("text", "@"), ("price", "0.00####"), ("time", "yyyy-mm-dd hh:mm:ss"))
        }
        self._sheets = self._long_texts = 0
        self._start_sheet()

    def add(self, row: dict[str, Any]) -> None:
        if self._row == ROWS_PER_SHEET:
            self._start_sheet()
        self._row += 1
        for column, name in enumerate(self._columns):
            if (value := row.get(name)) in (None, "", [], {}):
                continue
            if name in PRICES and len(Decimal(value).normalize().as_tuple().digits) <= EXACT_DIGITS:
                self._sheet.write_number(self._row, column, Decimal(value), self._formats["price"])
            elif name in (*FRACTIONS, *COUNTS, *TRUTHS):
                self._sheet.write(self._row, column, value)
            elif name in TIMES:
                self._sheet.write_datetime(self._row, column, datetime.fromisoformat(value), self._formats["time"])
            else:
                self._write_text(column, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))

    def _start_sheet(self) -> None:
        self._sheets, self._row = self._sheets + 1, 0
        self._sheet = self._book.add_worksheet(f"Sheet{self._sheets}")
        self._sheet.freeze_panes(1, 0)
        bold = self._book.add_format({"bold": True})
        for column, name in enumerate(self._columns):
            self._sheet.set_column(column, column, _WIDTHS.get(name, 16))
            self._sheet.write_string(0, column, name, bold)

    def _write_text(self, column: int, text: str) -> None:
        if len(text.encode("utf-16-le")) > 2 * MAX_CELL_UNITS:
            text = self._set_aside(f"{self._sheet.name}!{xl_rowcol_to_cell(self._row, column)}", text)
        self._sheet.write_string(self._row, column, text, self._formats["text"])

    def _set_aside(self, cell: str, text: str) -> str:
        """Returns the words that stand in its place."""
        sheet = self._book.get_worksheet_by_name(LONG_TEXTS) or self._book.add_worksheet(LONG_TEXTS)
        size = MAX_CELL_UNITS // 2
        for column, part in enumerate([cell, *(text[start : start + size] for start in range(0, len(text), size))]):
            sheet.write_string(self._long_texts, column, part, self._formats["text"])
        self._long_texts += 1
        return f"Too long for a cell: see row {self._long_texts} of the sheet '{LONG_TEXTS}'"
