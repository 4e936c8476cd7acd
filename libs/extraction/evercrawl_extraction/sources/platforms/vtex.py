"""The SKUs of a VTEX product, from the classic portal's script or from the cache of VTEX IO."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from evercrawl_core.contracts.cuts import Cut
from evercrawl_core.web.page_marks import Mark
from evercrawl_extraction.document import SHORT_SCRIPT, Document
from evercrawl_extraction.findings import Product, Variant
from evercrawl_extraction.limits import at_most, first_variants
from evercrawl_extraction.loose_json import as_list, as_object, json_at, json_values
from evercrawl_extraction.money import clean_amount, currency_in, from_cents
from evercrawl_extraction.values import clean_availability, clean_code, clean_gtin, clean_text

SOURCE = "vtex"
MAX_PRODUCTS, MAX_SELLERS, MAX_OPTIONS = 200, 20, 10
_PORTAL = re.compile(r"skuJson(?:_0)?\s*=\s*(?=\{)")
_STATE = re.compile(r"__STATE__\s*=\s*(?=\{)")
Data = dict[str, Any]


def vtex_products(document: Document) -> list[Product]:
    for node in document.tags["template"]:
        if node.attrs.get("data-varname") == "__STATE__":
            return _cached_products(as_object(next(json_values(node.html or ""), None)))
    is_own = bool(re.search(r"/p/?(\?|$)", document.url))  # VTEX ends each product's address so
    for text in (text for _, text in document.scripts_if(Mark.VTEX) if is_own or len(text) < SHORT_SCRIPT):
        if "skuJson" in text and (found := _PORTAL.search(text)):
            return _portal_products(as_object(json_at(text, found.end())), is_own=is_own)
        if "__STATE__" in text and (found := _STATE.search(text)):
            return _cached_products(as_object(json_at(text, found.end())))
    return []


def _portal_products(data: Data, *, is_own: bool) -> list[Product]:
    variants = []
    for sku in map(as_object, first_variants(as_list(data.get("skus")))):
        is_available = sku.get("available") is not False  # or else its price is a placeholder of millions
        variant = Variant(
            SOURCE,
            name=clean_text(data.get("name")),
            sku=clean_code(sku.get("sku")),
            price=is_available and from_cents(sku.get("bestPrice")),
            regular_price=is_available and from_cents(sku.get("listPrice")),
            currency=currency_in(sku.get("bestPriceFormated")),
            availability=clean_availability(sku.get("available")),
            seller=clean_text(sku.get("seller")),
            options=_options(as_object(sku.get("dimensions")).items()),
        )
        variant.key = variant["sku"]
        variants.append(variant.found_in(sku, "bestPrice"))
    product = Product(SOURCE, clean_text(data.get("name")), variants, is_surely_own=is_own, may_be_featured=not is_own)
    return [product] if variants else []


def _cached_products(cache: Data) -> list[Product]:
    def follow(holder: Data, key: str) -> list[Data]:
        """The cache names a field with its arguments, and holds references in place of objects."""
        value = next((value for name, value in islice(holder.items(), 100) if name.partition("(")[0] == key), None)
        linked = map(as_object, first_variants(as_list(value)))
        return [as_object(cache.get(str(one.get("id")))) if one.get("type") == "id" else one for one in linked]

    def variants(product: Data) -> Iterator[Variant]:
        for item in follow(product, "items"):
            sellers = at_most(MAX_SELLERS, follow(item, "sellers"), Cut.DETAILS)
            seller = default_seller(sellers)
            offer = next(iter(follow(seller, "commertialOffer")), {})
            quantity = offer.get("AvailableQuantity")
            variations = at_most(MAX_OPTIONS, follow(item, "variations"), Cut.DETAILS)
            variant = Variant(
                SOURCE,
                name=clean_text(product.get("productName")),
                brand=clean_text(product.get("brand")),
                sku=clean_code(item.get("itemId")),
                gtin=clean_gtin(item.get("ean")),
                price=clean_amount(offer.get("Price")),
                regular_price=clean_amount(offer.get("ListPrice")),
                availability=None if quantity is None else clean_availability(bool(quantity)),
                seller=clean_text(seller.get("sellerName")),
                options=_options((one.get("name"), _first_value(one.get("values"))) for one in variations),
            )
            variant.key = variant["sku"]
            yield variant.found_in(offer, "Price")

    found = (data for data in map(as_object, cache.values()) if "productName" in data)
    products = (
        Product(SOURCE, clean_text(data["productName"]), list(variants(data)), _link(data))
        for data in at_most(MAX_PRODUCTS, found, Cut.PAGE)
    )
    return [product for product in products if product.variants]


def default_seller(sellers: Sequence[Data]) -> Data:
    return next((seller for seller in sellers if seller.get("sellerDefault")), sellers[0] if sellers else {})


def _link(product: Data) -> str | None:
    slug = clean_text(product.get("linkText"))
    return slug and f"/{slug}/p"


def _first_value(values: object) -> object:
    return next(iter(as_list(as_object(values).get("json", values))), None)


def _options(pairs: Any) -> dict[str, str]:
    cleaned = ((clean_text(name), clean_text(value)) for name, value in pairs)
    return {name: value for name, value in cleaned if name and value}
