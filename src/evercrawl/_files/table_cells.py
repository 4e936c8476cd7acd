"""A table's rows, whether they come from CSV or from a workbook."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Unreadable:
    words: str  # they follow the column's name


Cell = str | float | Unreadable


@dataclass(frozen=True)
class Row:
    place: str  # such as "line 7"
    cells: list[Cell]
    unsplit: str | None = None  # a line of CSV that lacks the separator, and so may have another
