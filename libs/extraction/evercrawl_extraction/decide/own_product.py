"""Picks the page's own product among those that its sources describe, and merges what they say of it."""

import re
from decimal import Decimal

from evercrawl_core.web.product_names import likeness, title_parts
from evercrawl_extraction.document import Document
from evercrawl_extraction.findings import Product, Rejection, Variant

SAME_NAME = 0.7
_ID = re.compile(r"(?<=[/=_-])\d{6,}(?![\w])")
_OF_THE_PRODUCT = ("name", "brand", "specifications", "seller", "condition", "image")
_OF_THE_PRICE = ("price", "regular_price", "unit_price", "conditional_prices", "flags", "no_price_reason")


def own_products(
    sources: list[list[Product]], document: Document, heading: str | None, rejections: list[Rejection]
) -> list[Product]:
    titles = [title for title in (document.meta.get("og:title", "")[:500], document.title) if title]
    names = [heading] if heading else []
    own = []
    for products in sources:
        scores = [
            _own_product_score(
                product, document, names, [*titles, *(part for title in titles for part in title_parts(title)[:1])]
            )
            for product in products
        ]
        best = [product for product, score in zip(products, scores, strict=True) if score == max(scores) and score >= 0]
        if len({(product.name or "").casefold() for product in best}) > 1 and max(scores) < 3:
            best = []  # several with equal claim make a listing
        if not best and len(products) == 1 and not names and not titles:
            best = products
        own += sorted(best, key=lambda product: not product.is_priced)[:5]
        rejections += [
            Rejection(f"the product {product.name or product.link!r}", product.source, "it is not this page's own")
            for product in products[:50]
            if product not in best
        ]
    return own


def merged_variants(products: list[Product], shown: set[Decimal]) -> list[Variant]:
    """The source with the most prices leads, unless only another's variants have a `shown` one. The rest add to it."""

    def claim(product: Product) -> tuple[bool, int]:
        prices = [variant["price"] for variant in product.variants if variant["price"]]
        return len(prices) > 1 and not shown.isdisjoint(prices), len(prices)

    if not products:
        return []
    leader = max(products, key=claim)
    for product in products:
        if product is not leader:
            _add(leader.variants, product.variants)
    currencies = {variant["currency"]: variant for variant in leader.variants if variant["currency"]}
    for variant in leader.variants if len(currencies) == 1 else ():
        variant.fill_from(next(iter(currencies.values())), "currency")
    return leader.variants


def _own_product_score(product: Product, document: Document, headings: list[str], titles: list[str]) -> float:
    """How surely it is this page's product. Below 0, it is another page's."""
    if product.is_surely_own:
        return 5
    links = [product.link] if product.link else [variant.link for variant in product.variants[:20]]
    addresses = {document.is_own_address(link) for link in links}
    named = max((likeness(product.name or "", name) for name in headings or titles), default=0)
    titled = max((likeness(product.name or "", name) for name in titles), default=0)
    if product.may_be_featured and product.name and headings and max(named, titled) < 0.5:
        return -1
    if False in addresses and True not in addresses:
        numbers = {number for link in links for number in _ID.findall(link or "")}
        if numbers and numbers <= set(_ID.findall(document.url)):
            return 2  # another spelling of this page's address
        # A shop's markup may give a wrong URL, but then its name is exactly the page's.
        return 2 * named - 1.8
    return 3 * (True in addresses) + 3 * named * (named >= SAME_NAME) + titled * (titled >= SAME_NAME)


def _add(variants: list[Variant], others: list[Variant]) -> None:
    by_code = {code: other for other in others for code in _codes(other)}
    has_own_codes = len(by_code) >= len(others) > 1
    for variant in variants:
        twin = next((by_code[code] for code in _codes(variant) if code in by_code), None) if has_own_codes else None
        if twin is None and len(variants) == 1:
            twin = next((other for other in others if other["price"] == variant["price"]), others[0])
        if twin:
            is_same_price = twin["price"] == variant["price"] or not variant["price"]
            if is_same_price and twin.high_price and not variant["price"]:
                variant.high_price = twin.high_price
            variant.fill_from(twin, *(name for name in twin.values if is_same_price or name not in _OF_THE_PRICE))
            variant.link, variant.key = variant.link or twin.link, variant.key or twin.key
            variant.is_selected |= twin.is_selected
        else:
            variant.fill_from(others[0], *_OF_THE_PRODUCT, "currency")
            if len(others) == 1 and others[0]["sku"] and others[0]["sku"] == variant["sku"]:
                variant.fill_from(others[0], "gtin", "mpn", "availability")


def _codes(variant: Variant) -> list[str]:
    key = variant.key or (variant.link or "").partition("variant=")[2]
    return [code for code in (key, variant["sku"], variant["gtin"]) if code]
