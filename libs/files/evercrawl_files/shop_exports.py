"""Shopify's and WooCommerce's exports, in which a variant's row leaves out what its product's row has said."""

from collections.abc import Mapping, Sequence

from evercrawl_core.catalog.fields import MAX_OPTIONS
from evercrawl_core.catalog.keys import plain_key
from evercrawl_files.table_cells import Cell, Tell

Named = dict[str, object]
KeysByField = Mapping[str, Sequence[str]]


class _Export:
    def __init__(self, names: Sequence[str], keys: KeysByField) -> None:
        self._columns = {plain_key(name): column for column, name in enumerate(names)}
        self._keys = keys

    def _cell(self, cells: Sequence[Cell], name: str) -> str:
        column = self._columns.get(name, len(cells))
        return str(cells[column]) if column < len(cells) else ""

    def _part(self, named: Named, *fields: str) -> Named:
        return {key: named[key] for field in fields for key in self._keys.get(field, ()) if named[key]}


class Shopify(_Export):
    _handle = ""
    _product: Named
    _option_names: list[str]

    def complete(self, named: Named, cells: Sequence[Cell]) -> bool:
        """False for a row that only adds a picture."""
        handle = self._cell(cells, "handle") or self._cell(cells, "urlhandle")
        if not handle or handle != self._handle:
            self._handle, self._product = handle, self._part(named, "name", "brand", "condition")
            self._option_names = [self._cell(cells, f"option{one}name") or f"option {one}" for one in "123"]
        values = [self._cell(cells, f"option{one}value") for one in "123"]
        if not any(values) and not self._part(named, "id", "name", "price", "gtin"):
            return False
        pairs = zip(self._option_names, values, strict=True)
        options = {name: value for name, value in pairs if value not in ("", "Default Title")}
        named |= self._product | self._part(named, "name", "brand", "condition") | {"options": options}
        if handle and not self._part(named, "id"):  # a SKU is optional there
            named[self._keys["id"][0]] = "/".join([handle, *options.values()])
        return True


class WooCommerce(_Export):
    def __init__(self, names: Sequence[str], keys: KeysByField, tell: Tell) -> None:
        super().__init__(names, keys)
        self._tell = tell
        self._brands: dict[str, Named] = {}  # by both ways in which a variation names its parent
        self._attributes = [one for one in range(1, MAX_OPTIONS) if f"attribute{one}name" in self._columns]

    def complete(self, named: Named, cells: Sequence[Cell]) -> bool:
        """False for a product with variations, which is not itself for sale."""
        kind = self._cell(cells, "type").partition(",")[0]
        if kind == "variable":
            if not self._brands:
                self._tell("Products of the type variable are left out, since their variations stand for them.")
            for parent in (f"id:{self._cell(cells, 'id')}", self._cell(cells, "sku")):
                self._brands[parent] = self._part(named, "brand")
            return False
        if kind == "variation":
            if parent := self._cell(cells, "parent"):
                named |= self._brands.get(parent, {}) | self._part(named, "brand")
            named["options"] = {
                self._cell(cells, f"attribute{one}name"): self._cell(cells, f"attribute{one}values")
                for one in self._attributes
            }
        return True


def shop_export_of(names: Sequence[str], keys: KeysByField, tell: Tell) -> Shopify | WooCommerce | None:
    plain = set(map(plain_key, names))
    if plain & {"handle", "urlhandle"} and plain & {"option1value", "variantsku"}:
        return Shopify(names, keys)
    return WooCommerce(names, keys, tell) if {"type", "parent", "regularprice"} <= plain else None
