"""A feed's products on their way to the scheduler, which holds them until it has checked the feed."""

import json
from dataclasses import dataclass, field, replace

from evercrawl_core.contracts.packing import MAX_SITEMAP_BYTES, pack, unpack
from evercrawl_core.contracts.plain import from_plain, to_plain
from evercrawl_core.contracts.records.products import FoundOffer
from evercrawl_core.errors import BadRecordError

MAX_ITEMS_BYTES = 4 * MAX_SITEMAP_BYTES


@dataclass(frozen=True, slots=True)
class FeedItem:
    """What a feed says of one product's page. A product's variants may come in several items."""

    url: str
    offers: list[FoundOffer] = field(default_factory=list)
    variants: int | None = None  # how many offers the product has in all, where this item knows
    name: str | None = None  # the product's, for variants that lack it
    brand: str | None = None
    needs_its_product: bool = False  # a variant that means nothing unless the feed lists its product too
    feed_url: str = ""
    fetched_at: float = 0.0


def offers_of(items: list[FeedItem]) -> list[FoundOffer]:
    """Of one product, or none unless its items price every variant. A feed that shifts may give an item twice."""
    found = {(one.variant_id, one.offer.sku, *one.offer.options.values()): one for item in items for one in item.offers}
    whole = next((item for item in items if not item.needs_its_product), None)
    if whole is None or any(item.variants not in (None, len(found)) for item in items):
        return []
    return [
        replace(one, offer=replace(one.offer, name=whole.name or one.offer.name, brand=one.offer.brand or whole.brand))
        for one in found.values()
    ]


def pack_items(items: list[FeedItem]) -> bytes:
    return pack(json.dumps([_without_blanks(to_plain(item)) for item in items]).encode()) if items else b""


def unpack_items(packed: bytes) -> list[FeedItem]:
    try:
        return [from_plain(FeedItem, fields) for fields in json.loads(unpack(packed, MAX_ITEMS_BYTES) or "[]")]
    except (ValueError, TypeError, ArithmeticError) as error:
        raise BadRecordError(f"a feed's items are broken: {error}") from error


def _without_blanks(value: object) -> object:
    if isinstance(value, list):
        return [_without_blanks(one) for one in value]
    if isinstance(value, dict):
        return {
            name: _without_blanks(one) for name, one in value.items() if one not in (None, [], {}) and one is not False
        }
    return value
