"""Reads schema.org products, from whichever syntax they came."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from evercrawl_core.records import Offer
from evercrawl_product_extractor.values import clean_amount, clean_availability, clean_currency, clean_text

Item = dict[str, Any]
MAX_OFFERS = 5000
_PRODUCT_TYPES = {
    "product",
    "productgroup",
    "individualproduct",
    "productmodel",
    "someproducts",
    "book",
    "vehicle",
    "car",
}
# Products under other keys, such as a list's items or related products, are not the page's own.
_CONTAINERS = ("@graph", "mainEntity", "mainContentOfPage")
_GTINS = ("gtin", "gtin13", "gtin14", "gtin12", "gtin8", "isbn")


@dataclass(frozen=True)
class Product:
    url: str | None  # as written, like the `url` of its offers
    name: str | None
    offers: list[Offer]


def products_in(documents: Iterable[object]) -> Iterator[Product]:
    pending = list(documents)[::-1]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += item[::-1]
        elif isinstance(item, dict) and _PRODUCT_TYPES & _types(item):
            yield _product(item)
        elif isinstance(item, dict):
            pending += [item[key] for key in _CONTAINERS if key in item]


def _product(item: Item) -> Product:
    base = _described(Offer(), item)
    variants = [(_described(base, variant), variant) for variant in _items(item, "hasVariant")] or [(base, item)]
    offers = [offer for described, variant in variants[:MAX_OFFERS] for offer in _offers(described, variant)]
    return Product(base.url, base.name, list(dict.fromkeys(offers))[:MAX_OFFERS])


def _described(parent: Offer, item: Item) -> Offer:
    return replace(
        parent,
        url=_text(item, "url") or parent.url,
        name=_text(item, "name") or parent.name,
        brand=_text(item, "brand") or parent.brand,
        sku=_text(item, "sku") or parent.sku,
        gtin=next(filter(None, (_text(item, key) for key in _GTINS)), parent.gtin),
        mpn=_text(item, "mpn") or parent.mpn,
    )


def _offers(product: Offer, item: Item) -> Iterator[Offer]:
    outer = _items(item, "offers") or [item]
    listed = [(offer, parent) for parent in outer for offer in _items(parent, "offers") or [parent]]
    for offer, parent in listed[:MAX_OFFERS]:
        described = _described(product, offer)
        for thing in _items(offer, "itemOffered"):
            described = _described(described, thing)
        price, reason = _price(offer)
        regular = _specified_amount(offer, is_list_price=True)
        holders = (offer, *_items(offer, "priceSpecification"), parent)
        yield replace(
            described,
            name=product.name or described.name,
            price=price,
            no_price_reason=reason,
            regular_price=regular if price and regular and regular > price else None,
            currency=next(filter(None, (clean_currency(_first(one, "priceCurrency")) for one in holders)), None),
            availability=clean_availability(_first(offer, "availability") or _first(parent, "availability")),
        )


def _price(offer: Item) -> tuple[Decimal | None, str | None]:
    written = _first(offer, "price")
    if price := clean_amount(written) or _specified_amount(offer, is_list_price=False):
        return price, None
    low, high = clean_amount(_first(offer, "lowPrice")), clean_amount(_first(offer, "highPrice"))
    if low and high in (None, low):
        return low, None
    if low:
        return None, f"the markup gives only a range, {low:f} to {high:f}"
    text = clean_text(written)
    return None, f"the markup's price is {text[:40]!r}" if text else "the markup gives no price"


def _specified_amount(offer: Item, *, is_list_price: bool) -> Decimal | None:
    for part in _items(offer, "priceSpecification"):
        is_conditional = any(key in part for key in ("validForMemberTier", "referenceQuantity", "billingDuration"))
        is_listed = bool(re.search(r"list|strike|msrp|srp", _text(part, "priceType") or "", re.IGNORECASE))
        if is_listed == is_list_price and not is_conditional and (amount := clean_amount(_first(part, "price"))):
            return amount
    return None


def _types(item: Item) -> set[str]:
    return {re.split(r"[/:]", name)[-1].lower() for name in _all(item, "@type") if isinstance(name, str)}


def _all(item: Item, key: str) -> list[Any]:
    value = item.get(key)
    return value if isinstance(value, list) else [] if value is None else [value]


def _items(item: Item, key: str) -> list[Item]:
    return [value for value in _all(item, key) if isinstance(value, dict)]


def _first(item: Item, key: str) -> Any:
    return next(iter(_all(item, key)), None)


def _text(item: Item, key: str) -> str | None:
    value = _first(item, key)
    return clean_text(_first(value, "name") if isinstance(value, dict) else value)
