"""Makes products of rows, with the checks that need more than one row."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from evercrawl_core.catalog.prices import AmbiguousPriceError, decimal_mark_of
from evercrawl_core.catalog.products import id_of_row, product_of
from evercrawl_core.catalog.row import ProductRow
from evercrawl_core.contracts.records.catalog import Product
from evercrawl_core.seeds.validation import excerpt

_FLOAT = re.compile(r"[0-9]+[.,]0")


@dataclass(frozen=True)
class BadRow:
    place: str  # such as "line 7"
    id: str | None  # if the row has a readable one
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


Entry = tuple[str, object] | BadRow  # a row with its place


def keep_quiet(_: str) -> None:
    pass


def checked_products(
    entries: Iterable[Entry], again: Callable[[], Iterable[Entry]], *, currency: str | None, ids_by_site: bool
) -> Iterator[Product | BadRow]:
    """A row that only repeats another is left out. `again` gives the same entries, to settle what is ambiguous."""
    decimal_mark = cache(lambda: _decimal_mark(again()))
    ids_are_floats = cache(lambda: _ids_are_floats(again()))
    seen: dict[object, tuple[str, int]] = {}
    for entry in entries:
        place, row = (entry.place, entry) if isinstance(entry, BadRow) else entry
        product = row if isinstance(row, BadRow) else _product(place, row, currency, decimal_mark)
        if product.id and _FLOAT.fullmatch(product.id) and ids_are_floats():
            product = replace(product, id=product.id[:-2])
        if isinstance(product, BadRow):
            yield product
            continue
        this = (place, _digest(product))
        first = seen.setdefault((product.site, product.id) if ids_by_site else product.id, this)
        if first is this:
            yield product
        elif first[1] != this[1]:
            words = f"is also the id of {first[0]}, which has other values; give each product its own id"
            yield BadRow(place, product.id, f"id: {excerpt(product.id)} {words}")


def _product(place: str, row: object, currency: str | None, decimal_mark: Callable[[], str | None]) -> Product | BadRow:
    try:
        try:
            return product_of(row, currency=currency)
        except AmbiguousPriceError:
            return product_of(row, currency=currency, decimal_mark=decimal_mark())
    except ValueError as error:
        return BadRow(place, id_of_row(row), str(error))


def _ids_are_floats(entries: Iterable[Entry]) -> bool:
    """pandas writes 1001 as 1001.0 once a column has an empty cell. Beside 1001.1, it is an id as it stands."""
    ids = (id_of_row(entry[1]) for entry in entries if not isinstance(entry, BadRow))
    return all(map(_FLOAT.fullmatch, filter(None, ids)))


def _decimal_mark(entries: Iterable[Entry]) -> str | None:
    """The one that all the prices have which show theirs."""
    marks: set[str | None] = set()
    is_an_export = False
    for entry in entries:
        if not isinstance(entry, BadRow) and isinstance(entry[1], Mapping):
            with suppress(ValueError):
                row = ProductRow(entry[1])
                is_an_export |= row.keys.is_an_offer
                marks.update(decimal_mark_of(value) for _, value in (*row.filled("price"), *row.filled("sale_price")))
    marks.discard(None)
    if not marks and is_an_export:
        return "."
    return marks.pop() if len(marks) == 1 else None


def _digest(product: Product) -> int:
    """Kept in place of the product, so that a large file is not held in memory."""
    words = (product.name, product.brand, product.gtin, product.mpn, product.site, product.condition)
    return hash((*words, product.price, product.currency, product.quantity, frozenset(product.options.items())))
