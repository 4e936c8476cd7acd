"""Makes a product of a row: one of a user's file, of the API or of the topic, or a stored offer."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from evercrawl_core.catalog import fields
from evercrawl_core.catalog.pricing import price_of
from evercrawl_core.catalog.row import ProductRow
from evercrawl_core.contracts.records.catalog import Product
from evercrawl_core.contracts.records.offers import Quantity
from evercrawl_core.seeds.validation import excerpt
from evercrawl_core.web.barcodes import gtin_14


def product_of(row: object, *, currency: str | None = None, decimal_mark: str | None = None) -> Product:
    """From a mapping of loosely typed values. Raises ValueError, whose message starts with the field at fault.

    `currency` is for a price that names none, and `decimal_mark` for one such as "1.299".
    """
    if not isinstance(row, Mapping):
        raise ValueError(f'product: {excerpt(row)} is not an object such as {{"id": "K1", "name": "Kettle"}}')
    given = ProductRow(row)
    if (product_id := given.get("id", fields.clean_code)) is None:
        raise ValueError("id: is missing; give each product an id or a sku")
    name, gtin, mpn = given.get("name", fields.clean_words), _gtin(given), _code(given, "mpn")
    if not (name or gtin or mpn or given.keys.is_an_offer):
        raise ValueError(f"name: is missing for {excerpt(product_id)}; give it a name, a gtin or an mpn")
    price, currency = price_of(given, currency, decimal_mark)
    return Product(
        product_id,
        name or "",
        given.get("brand", fields.clean_words),
        gtin,
        mpn,
        price,
        currency,
        given.get("site", fields.clean_shop),
        given.get("condition", fields.clean_condition),
        _options(given),
        given.get("quantity", fields.clean_quantity),
    )


def id_of_row(row: object) -> str | None:
    """Of a row that is no valid product, if it has a readable one."""
    try:
        return ProductRow(row).get("id", fields.clean_code) if isinstance(row, Mapping) else None
    except ValueError:
        return None


def product_of_offer(row: Mapping[str, Any]) -> Product:
    """Of a stored offer, as `export` prints it. Extraction has cleaned its fields, so none is checked."""
    price, size = row.get("price"), row.get("quantity")
    return Product(
        row["offer_id"],
        row.get("name") or "",
        row.get("brand"),
        row.get("gtin"),
        row.get("mpn"),
        Decimal(price) if price else None,
        row.get("currency"),
        row.get("site"),
        row.get("condition"),
        row.get("options") or {},
        Quantity(Decimal(size["amount"]), size["unit"], size.get("count", 1)) if size else None,
    )


def _gtin(row: ProductRow) -> str | None:
    """A file may have both an EAN and a UPC."""
    codes = [code for key, value in row.filled("gtin") if (code := _cleaned_code(row, "gtin", key, value))]
    return next(filter(gtin_14, codes), codes[0]) if len(codes) > 1 else next(iter(codes), None)


def _code(row: ProductRow, field: str) -> str | None:
    return next((_cleaned_code(row, field, key, value) for key, value in row.filled(field)), None)


def _cleaned_code(row: ProductRow, field: str, key: str, value: object) -> str | None:
    try:
        return row.cleaned(key, value, fields.clean_gtin if field == "gtin" else fields.clean_code)
    except fields.RoundedCodeError:
        if row.keys.is_an_offer:  # the shop's own spreadsheet did it, which the user cannot mend
            return None
        raise


def _options(row: ProductRow) -> dict[str, str]:
    options = row.get("options", fields.clean_options) or {}
    for name in ("color", "size"):
        if text := row.get(name, fields.clean_words):
            options[name] = text
    return options
