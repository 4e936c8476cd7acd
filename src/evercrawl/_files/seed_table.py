"""Turns a table with a column called url into seeds' fields. No row that may be a seed is passed over."""

import re
from collections.abc import Iterable, Iterator, Sequence

from evercrawl._files.csv_reader import SEPARATORS
from evercrawl._files.seed_list import fault_in_url, holds_a_url, is_comment, lone_url
from evercrawl._files.table_cells import Cell, Row, Unreadable
from evercrawl_core.errors import FatalError
from evercrawl_core.seed_fields import FIELDS
from evercrawl_core.seeds import InvalidSeedError, field_name, is_comment_field


def is_header(cells: Sequence[Cell]) -> bool:
    return "url" in _fields(cells) and not any(re.match(r"\s*https?://", str(cell)) for cell in cells)


def table_entries(titles: Iterable[Row], header: Row, rows: Iterable[Row]) -> Iterator[tuple[str, object]]:
    for row in titles:
        if holds_a_url(row.cells) and not is_comment(str(row.cells[0])):
            yield row.place, InvalidSeedError(f"url: stands above the header, which is {header.place}")
    fields = _checked(header)
    for row in rows:
        if not any(str(cell).strip() for cell in row.cells) or _is_commented_out(row.cells, fields):
            continue
        if is_header(row.cells) and all(name in ("", *fields, *FIELDS) for name in _fields(row.cells)):
            header, fields = row, _checked(row)  # two files were joined, perhaps with their columns in another order
        elif row.unsplit and fields[0] == "url" and any(separator in row.unsplit for separator in SEPARATORS):
            yield row.place, lone_url(row.unsplit)
        else:
            yield row.place, _named([str(name) for name in header.cells], fields, row.cells)


def _fields(cells: Sequence[Cell]) -> list[str]:
    return [field_name(str(cell)) for cell in cells]


def _checked(header: Row) -> list[str]:
    fields, seen = _fields(header.cells), set()
    for name in fields:
        if name in seen and name and not is_comment_field(name):
            raise FatalError(f"The header, {header.place}, has two columns for {name}.")
        seen.add(name)
    return fields


def _is_commented_out(cells: list[Cell], fields: list[str]) -> bool:
    """A name such as "#1 Coffee" starts like a comment, but its row has a URL."""
    first, column = str(cells[0]), fields.index("url")
    if not is_comment(first) or (column and first[1:2].isdigit()):
        return False
    has_no_url = not "".join(map(str, cells[column : column + 1])).strip()
    return column == 0 or (not holds_a_url(cells[1:]) and (has_no_url or first.startswith("# ")))


def _named(names: list[str], fields: list[str], cells: list[Cell]) -> object:
    entry: dict[str, object] = {}
    for column, cell in enumerate(cells):
        if not str(cell).strip():
            continue
        if column >= len(fields) or not fields[column]:
            return InvalidSeedError(f"column {column + 1}: has no name; quote a value that holds the separator")
        if isinstance(cell, Unreadable) and not is_comment_field(fields[column]):
            return InvalidSeedError(f"{fields[column]}: {cell.words}")
        if fields[column] == "url" and (fault := fault_in_url(str(cell))):
            return fault
        entry[names[column]] = cell
    return entry
