"""A table's rows, whether they come from CSV or from a workbook."""

from collections.abc import Callable
from dataclasses import dataclass, field

Tell = Callable[[str], None]  # hears of what a reader leaves out


@dataclass(frozen=True)
class Unreadable:
    words: str  # they follow the column's name
    shown: str = ""  # of a date, for a column that is meant to hold one


Cell = str | float | Unreadable


@dataclass(frozen=True)
class Row:
    place: str  # such as "line 7"
    cells: list[Cell]
    unsplit: str | None = None  # a line of CSV that lacks the separator, and so may have another
    separator: str | None = None  # of a row of CSV that takes several lines
    links: dict[int, str] = field(default_factory=dict)  # where a sheet's cells lead, by column
