"""A Shopify theme's product JSON, or else the product that Shopify's analytics describe."""

import re
from itertools import islice
from typing import Any

from evercrawl_core.web.page_marks import Mark
from evercrawl_extraction.document import SHORT_SCRIPT, Document, path_of
from evercrawl_extraction.findings import Product, Variant
from evercrawl_extraction.limits import first_variants
from evercrawl_extraction.loose_json import as_list, as_object, json_at, json_values, objects_in
from evercrawl_extraction.money import clean_amount, clean_currency, from_cents
from evercrawl_extraction.values import clean_availability, clean_code, clean_gtin, clean_text

SOURCE = "shopify"
MAX_CANDIDATES = 50
_PRODUCT = re.compile(r'\{\s*"id"\s*:\s*\d+\s*,\s*"title"\s*:\s*"(?>[^"\\]|\\.){0,500}+"\s*,\s*"handle"\s*:\s*"([^"]*)')
_ANALYTICS = re.compile(r'meta\s*=\s*(?=\{\s*(?:"currency"\s*:\s*"\w+",\s*)?"product")')
_CURRENCY = re.compile(
    r"""Shopify\.currency\s*=\s*\{\s*"?active"?\s*:\s*["'](\w{3})|meta\.currency\s*=\s*["'](\w{3})"""
)


def shopify_products(document: Document) -> list[Product]:
    address = re.search(r"(?:^|/)products/([^/]+)$", path_of(document.url))
    likely = (
        (kind, text)
        for kind, text in document.scripts_if(Mark.SHOPIFY)
        if address or "json" in kind or len(text) < SHORT_SCRIPT
    )
    scripts = [(kind, text) for kind, text in likely if '"variants"' in text]
    if not scripts:
        return []
    data = _theme_product(scripts, address[1] if address else None) or _analytics_product(scripts)
    found = (_CURRENCY.search(text) for _, text in document.scripts if "Shopify" in text)
    currency = next((clean_currency(code[1] or code[2]) for code in found if code), None)
    variants = [_variant(as_object(one), data, currency) for one in first_variants(as_list(data.get("variants")))]
    if not variants:
        return []
    name = clean_text(data.get("title"))
    return [Product(SOURCE, name, variants, is_surely_own=bool(address), may_be_featured=not address)]


def _theme_product(scripts: list[tuple[str, str]], handle: str | None) -> dict[str, Any]:
    """The handle in the URL tells the page's product from those that it recommends."""
    literals = [(text, found) for _, text in scripts for found in islice(_PRODUCT.finditer(text), 1000)]
    handles = {handle} if handle else {found[1] for _, found in literals}
    own = ((text, found) for text, found in literals if {found[1]} == handles)
    values = [json_at(text, found.start()) for text, found in islice(own, 2)]
    for kind, text in scripts[:MAX_CANDIDATES]:
        if (
            kind.endswith("/json")
            and not values
            and ('"compare_at_price"' in text or '"option1"' in text or '"handle"' in text)
        ):
            values += json_values(text)
    products = (
        data
        for data in objects_in(values)
        if "title" in data and (handle is None or data.get("handle", handle) == handle)
        if any(isinstance(as_object(one).get("price"), int | str) for one in as_list(data.get("variants"))[:1])
    )
    return next(products, {})


def _analytics_product(scripts: list[tuple[str, str]]) -> dict[str, Any]:
    for _, text in scripts:
        if found := _ANALYTICS.search(text):
            return as_object(as_object(json_at(text, found.end())).get("product"))
    return {}


def _variant(data: dict[str, Any], product: dict[str, Any], currency: str | None) -> Variant:
    def amount(value: object) -> object:
        return clean_amount(value) if "." in str(value) else from_cents(value, currency)

    title = clean_text(data.get("public_title") or data.get("title"))
    names = [clean_text(as_object(one).get("name", one)) for one in as_list(product.get("options"))[:3]]
    options = {name: value for n, name in enumerate(names, 1) if name and (value := clean_text(data.get(f"option{n}")))}
    variant = Variant(
        SOURCE,
        name=clean_text(product.get("title") or data.get("name")),
        brand=clean_text(product.get("vendor")),
        sku=clean_code(data.get("sku")),
        gtin=clean_gtin(data.get("barcode")),
        price=amount(data.get("price")),
        regular_price=amount(data.get("compare_at_price")),
        currency=currency,
        image=clean_text(as_object(data.get("featured_image")).get("src") or product.get("featured_image")),
        availability=clean_availability(data.get("available")),
        options=None if title == "Default Title" else options or (title and {"variant": title}),
    )
    variant.key = clean_text(data.get("id"))
    return variant.found_in(data, "price")
