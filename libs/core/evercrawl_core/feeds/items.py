"""A feed's products on their way to the scheduler, which holds them until it has checked the feed."""

import json
from dataclasses import dataclass, field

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
