"""Turns a table's rows into products' fields. No row that may be a product is passed over without a word."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from evercrawl_core.catalog.products import id_of_row, product_of
from evercrawl_core.catalog.signs import currencies_of
from evercrawl_core.web.barcodes import gtin_14
from evercrawl_files.product_header import is_header, keys_of
from evercrawl_files.product_rows import BadRow, Entry
from evercrawl_files.shop_exports import KeysByField, shop_export_of
from evercrawl_files.table_cells import Row, Tell, Unreadable

_SAMPLED_ROWS = 50
_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|suma|somme|gesamt(summe|ergebnis)?|razem|итого|合計|合计)"
    r"(\s*[:(].*|\s+\d.*)?",
    re.IGNORECASE,
)
_NOT_A_WORD = re.compile(r"[\W\d]*|.{0,4}\d[\d\W]*(\w{1,3}|products|items|rows)?")
_SPLIT_PRICE = re.compile(r"\D{0,4}[\d.]+(?<!\.\d\d)(?<!\.\d),(\d{1,2}|\d{3}(\.\d+)?)( ?[^\w\s])?")
# These may well hold a date, or a formula that nobody needs.
_LENIENT_FIELDS = ("quantity", "sale_start", "sale_end")


def table_entries(
    titles: Iterable[Row], header: Row, rows: Iterator[Row], tell: Tell, separator: str | None = None
) -> Iterator[Entry]:
    """`separator` is that of CSV, where one too many shifts the cells behind it."""
    rows = (row for row in rows if any(row.cells))
    sample = list(islice(rows, _SAMPLED_ROWS))
    # Some programs end each row with a separator, but not the header.
    usual_width = max(Counter(len(row.cells) for row in sample).items(), key=_commonest, default=(0, 0))[0]
    table = _Table(header, tell, separator, usual_width)
    for row in titles:
        if product_id := table.product_in_title(row):
            yield BadRow(row.place, product_id, f"row: stands above the header, {header.place}; move it below")
    for row in chain(sample, rows):
        if table.is_header(row):  # two files were joined, perhaps with their columns in another order
            table = _Table(row, tell, separator, usual_width)
        elif entry := table.entry(row):
            yield entry


def _commonest(width_and_count: tuple[int, int]) -> tuple[int, int]:
    return width_and_count[1], -width_and_count[0]


class _Table:
    def __init__(self, header: Row, tell: Tell, separator: str | None, usual_width: int) -> None:
        self._names = [str(cell) for cell in header.cells]
        self._tell, self._separator, self._max_width = tell, separator, max(usual_width, len(self._names))
        keys = keys_of(header, tell).by_field
        self._columns = {name: self._names.index(name) for names in keys.values() for name in names}
        self._id_keys = keys["id"]
        self._lenient = {name for field in _LENIENT_FIELDS for name in keys.get(field, ())}
        self._price_column = self._column_before_text(keys) if separator == "," else None
        self._shop_export = shop_export_of(self._names, keys, tell)

    def is_header(self, row: Row) -> bool:
        return not set(row.cells).isdisjoint(self._id_keys) and is_header(row.cells)

    def product_in_title(self, row: Row) -> str | None:
        with suppress(ValueError):
            product = product_of(self._named(row))
            return product.id if (product.name and product.price) or gtin_14(product.gtin) else None
        return None

    def entry(self, row: Row) -> Entry | None:
        named = self._named(row)
        if self._is_no_product(row, named):
            self._tell(f"The row at {row.place} is a total or a comment, so it is left out.")
            return None
        if self._takes_in_rows(row):
            words = "a quote in this row takes in the lines below it, which look like rows; close it, or remove it"
            return BadRow(row.place, None, f"row: {words}")
        if self._shop_export and not self._shop_export.complete(named, row.cells):
            return None
        if fault := self._fault(row, named):
            return BadRow(row.place, id_of_row(named), fault)
        return row.place, named

    def _column_before_text(self, keys: KeysByField) -> int | None:
        """The price's, if the next is one in which a short number can only be the rest of a price."""
        texts = {self._columns[key] for field in ("brand", "gtin", "site") for key in keys.get(field, ())}
        return next((at for key in keys.get("price", ()) if (at := self._columns[key]) + 1 in texts), None)

    def _named(self, row: Row) -> dict[str, object]:
        cells, width = row.cells, len(row.cells)
        named: dict[str, object] = {name: cells[at] if at < width else "" for name, at in self._columns.items()}
        for name in self._lenient:
            if isinstance(cell := named[name], Unreadable):
                named[name] = cell.shown
        return named

    def _is_no_product(self, row: Row, named: dict[str, object]) -> bool:
        """A product may be called Total, but then it has an id."""
        first = str(next(filter(None, row.cells)))
        product_id = str(next(filter(None, map(named.get, self._id_keys)), ""))
        if first.startswith("# "):
            return sum(map(bool, row.cells)) == 1
        if product_id and not _TOTAL.fullmatch(product_id):
            return False
        words = [cell for cell in row.cells if isinstance(cell, str) and not _NOT_A_WORD.fullmatch(cell[:100])]
        return any(map(_TOTAL.fullmatch, words)) and all(_TOTAL.fullmatch(one) or currencies_of(one) for one in words)

    def _takes_in_rows(self, row: Row) -> bool:
        """Two stray quotes, as in "24 inch and 27", are valid CSV: one cell that holds all the rows between them."""
        if not row.separator:
            return False
        per_row = len(self._names) - 1
        for column, cell in enumerate(map(str, row.cells)):
            breaks = cell.count("\n")
            is_telling = breaks > (0 if column in self._columns.values() else 1)  # a description has both marks
            counts = [line.count(row.separator) for line in cell.split("\n")]
            if is_telling and all(count == per_row for count in (counts[0] + counts[-1], *counts[1:-1])):
                return True
        return False

    def _fault(self, row: Row, named: dict[str, object]) -> str | None:
        if self._separator and (len(row.cells) > self._max_width or any(row.cells[len(self._names) :])):
            counts = f"has {len(row.cells)} values, but the header has {len(self._names)}"
            return f"row: {counts}; put quotes around a value that holds {self._separator!r}"
        if (at := self._price_column) is not None:
            both = ",".join(map(str, row.cells[at : at + 2]))
            if _SPLIT_PRICE.fullmatch(both):
                return f"{self._names[at]}: {both} may be one price; put quotes around it, or write it with a point"
        return next((f"{name}: {cell.words}" for name, cell in named.items() if isinstance(cell, Unreadable)), None)
