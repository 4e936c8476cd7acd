"""A sheet's merged cells and links, which openpyxl leaves out when it streams rows."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from openpyxl.packaging.relationship import get_rels_path
from openpyxl.utils.cell import range_boundaries

from evercrawl_files.table_cells import Cell
from evercrawl_files.xlsx_limits import MAX_HELD_ELEMENTS, CheckedPackage, too_large

_LINK_FORMULA = re.compile(r'=\s*HYPERLINK\(\s*"([^"]*)"\s*[,;)]', re.IGNORECASE)


class SheetRanges:
    """Rows count from 1, and columns from 0."""

    def __init__(self, package: CheckedPackage, path: str) -> None:
        self._covered = 0
        self._merged: dict[int, dict[int, bool]] = defaultdict(dict)  # whether the cell is the top one
        self._links: dict[int, dict[int, str]] = defaultdict(dict)
        self._tops: dict[int, Cell] = {}
        for merge in package.kept[path, "mergeCell"]:
            rows, columns = _range(merge["ref"])
            for row, column in self._cells(rows, columns[:1]):
                self._merged[row][column] = row == rows[0]
        relations = get_rels_path(path)  # type: ignore[no-untyped-call]
        targets = {one["Id"]: one["Target"] for one in package.kept[relations, "Relationship"]}
        for link in package.kept[path, "hyperlink"]:
            if target := targets.get(link.get("id", "")):
                for row, column in self._cells(*_range(link["ref"])):
                    self._links[row][column] = target

    def filled(self, number: int, cells: list[Cell]) -> list[Cell]:
        """A merged cell's value is saved only in its top row. Call it for each row in turn."""
        is_empty, cells = all(cell == "" for cell in cells), [*cells]
        for column, is_top in self._merged.get(number, {}).items():
            if is_top:
                self._tops[column] = cells[column] if column < len(cells) else ""
            elif not is_empty:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = self._tops.get(column, "")
        return cells

    def links(self, number: int, written: Sequence[object]) -> dict[int, str]:
        """`written` is the row with its formulas."""
        found = (isinstance(value, str) and _LINK_FORMULA.match(value) for value in written)
        return self._links.get(number, {}) | {column: link[1] for column, link in enumerate(found) if link}

    def _cells(self, rows: range, columns: range) -> list[tuple[int, int]]:
        self._covered += len(rows) * len(columns)
        if self._covered > MAX_HELD_ELEMENTS:
            raise too_large("has too many merged or linked cells")
        return list(product(rows, columns))


def _range(reference: str) -> tuple[range, range]:
    left, top, right, bottom = (edge or 1 for edge in range_boundaries(reference))
    return range(top, bottom + 1), range(left - 1, right)
