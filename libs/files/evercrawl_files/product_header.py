"""Finds the header of a table of products, and says what is wrong with one."""

import difflib
from collections.abc import Iterable, Sequence

from evercrawl_core.catalog.keys import Keys, keys_among, meaning_of, plain_key
from evercrawl_core.errors import FatalError
from evercrawl_core.seeds.validation import excerpt
from evercrawl_files.csv_reader import MAX_TITLE_LINES
from evercrawl_files.table_cells import Cell, Row, Tell

_DESCRIBING = {"name", "gtin", "mpn"}
# What an unknown heading may contain or resemble, if it is meant for the field.
_HINTS = {
    "name": ("name", "title"),
    "price": ("price", "preis", "prix", "precio"),
    "gtin": ("gtin", "barcode", "ean"),
    "brand": ("brand",),
    "currency": ("currency",),
    "mpn": ("mpn",),
}


def is_header(cells: Sequence[Cell]) -> bool:
    fields = _fields(cells)
    return "id" in fields and not fields.isdisjoint(_DESCRIBING)


def no_header(rows: Iterable[Sequence[Cell]]) -> FatalError:
    """Explains the row that comes closest to one."""
    closest = max(rows, key=lambda cells: len(_fields(cells)), default=[])
    if not (fields := _fields(closest)):
        words = f"no header in its first {MAX_TITLE_LINES} rows. Start it with one, such as id,name,price"
        return FatalError(f"The file has {words}.")
    missing = "name" if "id" in fields else "id or sku"
    found = excerpt(", ".join(map(str, closest)), 200)
    return FatalError(f"The header {found} has no column called {missing}. Rename one, or add it.")


def keys_of(header: Row, tell: Tell) -> Keys:
    names = tuple(map(str, header.cells))
    try:
        keys = keys_among(names)
    except ValueError as error:
        raise FatalError(f"The header, {header.place}, is ambiguous. {error}.") from None
    for field, hints in _HINTS.items():
        if field not in keys.by_field and (near := next((one for one in names if _resembles(one, hints)), None)):
            tell(f"The column {excerpt(near)} is left out. If it holds the {field}, call it {field}.")
    return keys


def _fields(cells: Sequence[Cell]) -> set[str]:
    return {meaning[0] for cell in cells if isinstance(cell, str) and (meaning := meaning_of(cell))}


def _resembles(name: str, hints: Sequence[str]) -> bool:
    plain = plain_key(name)
    is_near = any(hint in plain for hint in hints) or difflib.get_close_matches(plain, hints, cutoff=0.75)
    return bool(is_near) and not meaning_of(name)
