"""Splits lines of CSV into rows."""

import csv
from collections.abc import Iterator

from evercrawl.files.table_cells import Row
from evercrawl_core.errors import FatalError
from evercrawl_core.seeds.typed_text import trimmed

SEPARATORS = ",;\t|"


def cells_of(line: str, separator: str) -> list[str]:
    """Of a line that may be anything, such as a title."""
    return [trimmed(cell).strip('"') for cell in line.split(separator)]


def csv_rows(lines: list[str], first: int, separator: str) -> Iterator[Row]:
    """From the line with the index `first`."""
    reader, start = csv.reader(lines[first:], delimiter=separator, skipinitialspace=True), first
    try:
        for cells in reader:
            end = first + reader.line_num
            if end - start > 1:  # a quote that nothing closes would swallow the rows below it
                list(csv.reader(lines[start:end], reader.dialect, strict=True))
            unsplit = trimmed(lines[start]) if len(cells) == 1 else None
            yield Row(f"line {start + 1}", [*map(trimmed, cells)], unsplit, separator if end - start > 1 else None)
            start = end
    except csv.Error as error:
        raise FatalError(f"Line {start + 1} is not valid CSV: {error}. Look for a quote that is not closed.") from None
