"""Splits lines of CSV into rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice, tee

from evercrawl_core.errors import FatalError
from evercrawl_core.seeds.typed_text import trimmed
from evercrawl_files.table_cells import Row

SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 20
# The ' that `export` and shops' programs put where a spreadsheet would start a formula.
_FORMULA_GUARD = re.compile(r"""((?:^|[;|\t\r\n])[ "]*+|[ ]"*+(?='=))'(?=[=+\-@＝＋－＠])""")


def cells_of(line: str, separator: str) -> list[str]:
    """Of a line that may be anything, such as a title."""
    return [trimmed(cell).strip('"') for cell in line.split(separator)]


def without_formula_guard(row: Row) -> Row:
    for column, cell in enumerate(row.cells):
        if isinstance(cell, str) and "'" in cell:
            row.cells[column] = _FORMULA_GUARD.sub(r"\1", cell)
    return row


def csv_rows(lines: Iterable[str], first: int, separator: str) -> Iterator[Row]:
    """From the line with the index `first`."""
    ahead, behind = tee(islice(lines, first, None))
    reader, start = csv.reader(ahead, delimiter=separator, skipinitialspace=True), first
    try:
        for cells in reader:
            taken = list(islice(behind, first + reader.line_num - start))
            if len(taken) > 1:  # a quote that nothing closes would swallow the rows below it
                list(csv.reader(taken, reader.dialect, strict=True))
            unsplit = trimmed(taken[0]) if len(cells) == 1 else None
            yield Row(f"line {start + 1}", [*map(trimmed, cells)], unsplit, separator if len(taken) > 1 else None)
            start += len(taken)
    except csv.Error as error:
        raise FatalError(f"Line {start + 1} is not valid CSV: {error}. Look for a quote that is not closed.") from None
