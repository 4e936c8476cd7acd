"""Turns a table with a column called url into seeds' fields. No row that may be a seed is passed over."""

import re
from collections.abc import Iterable, Iterator, Sequence

from evercrawl_core.errors import FatalError
from evercrawl_core.seeds.fields import FIELDS
from evercrawl_core.seeds.typed_text import WIDE_SEPARATORS
from evercrawl_core.seeds.validation import InvalidSeedError, excerpt, field_name, is_comment_field
from evercrawl_files.csv_reader import SEPARATORS
from evercrawl_files.placeholders import fault_in_cell
from evercrawl_files.seed_list import fault_in_link, fault_in_url, holds_a_url, is_comment, lone_url
from evercrawl_files.table_cells import Cell, Row, Tell, Unreadable


def is_header(cells: Sequence[Cell]) -> bool:
    return "url" in _fields(cells) and not any(re.match(r"\s*https?://", str(cell)) for cell in cells)


def table_entries(titles: Iterable[Row], header: Row, rows: Iterable[Row], tell: Tell) -> Iterator[tuple[str, object]]:
    for row in titles:
        if holds_a_url(row.cells) and not is_comment(str(row.cells[0])):
            yield row.place, InvalidSeedError(f"url: stands above the header, which is {header.place}")
    fields = _checked(header)
    for row in rows:
        if not any(str(cell).strip() for cell in row.cells):
            continue
        start = next(column for column, name in enumerate(fields) if name)  # a table need not start in column A
        first, *others = row.cells[start:] or [""]
        if _takes_in_rows(row, fields):
            words = "a quote in this row takes in the lines below it, which look like rows; close it, or remove it"
            yield row.place, InvalidSeedError(f"row: {words}")
        elif is_comment(str(first)) and not _is_numbered(str(first), fields[start]):
            if fields[start] == "url":
                continue
            if re.match(r"#+\s", str(first)):
                if holds_a_url(others):
                    tell(f"The row at {row.place} starts with # and a space, so it is left out as a comment.")
            elif holds_a_url(others) or any(row.cells[fields.index("url") :][:1]):
                advice = "put a space after the # to leave the row out, or remove the #"
                yield row.place, InvalidSeedError(f"row: {excerpt(first)} may be a name or a comment; {advice}")
        elif is_header(row.cells) and all(name in ("", *fields, *FIELDS) for name in _fields(row.cells)):
            header, fields = row, _checked(row)  # two files were joined, perhaps with their columns in another order
        elif row.unsplit and fields[0] == "url" and any(mark in row.unsplit for mark in SEPARATORS + WIDE_SEPARATORS):
            yield row.place, lone_url(row.unsplit)
        else:
            yield row.place, _named([str(name) for name in header.cells], fields, row)


def _fields(cells: Sequence[Cell]) -> list[str]:
    return [field_name(str(cell)) for cell in cells]


def _checked(header: Row) -> list[str]:
    fields, seen = _fields(header.cells), set()
    for name in fields:
        if name in seen and name and not is_comment_field(name):
            raise FatalError(f"The header, {header.place}, has two columns for {name}.")
        seen.add(name)
    return fields


def _is_numbered(text: str, field: str) -> bool:
    """A name such as "#1 Coffee" starts like a comment. A bare "#1" may be the id 1, commented out."""
    is_free_text = field == "name" or is_comment_field(field)
    return field != "url" and bool(re.match(r"#\d+(\s|$)" if is_free_text else r"#\d+\s", text))


def _takes_in_rows(row: Row, fields: list[str]) -> bool:
    """Two stray quotes, as in "24 inch and 27", are valid CSV: one cell that holds all the rows between them."""
    if not row.separator:
        return False
    for column, cell in enumerate(row.cells):
        if "\n" not in str(cell) or fields[column : column + 1] in (["url"], ["watch"]):  # these check each line
            continue
        first, *middle, last = str(cell).split("\n")
        for line in (row.separator * column + first, *(line.rstrip(row.separator) for line in middle), last):
            if len(cells := line.split(row.separator)) > 1 and holds_a_url(cells[fields.index("url") :][:1]):
                return True
    return False


def _named(names: list[str], fields: list[str], row: Row) -> object:
    entry: dict[str, object] = {}
    for column, cell in enumerate(row.cells):
        if not str(cell).strip():
            continue
        if column >= len(fields) or not fields[column]:
            return InvalidSeedError(f"column {column + 1}: has no name; quote a value that holds the separator")
        if not is_comment_field(fields[column]) and (fault := _fault(fields[column], cell, row.links.get(column))):
            if fields[column] == "name":  # a shop is crawled all the same without one
                continue
            return fault
        entry[names[column]] = cell
    return entry


def _fault(field: str, cell: Cell, link: str | None) -> InvalidSeedError | None:
    if words := cell.words if isinstance(cell, Unreadable) else fault_in_cell(field, str(cell)):
        return InvalidSeedError(f"{field}: {words}")
    if field == "url":
        return fault_in_url(str(cell)) or fault_in_link(field, cell, link)
    return fault_in_link(field, cell, link) if field == "watch" else None
