"""What one page of any feed gives."""

import json
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any
from urllib.parse import parse_qsl, urlencode

from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.products import FoundOffer
from evercrawl_core.feeds.agreement import FEED_SOURCE
from evercrawl_core.feeds.items import FeedItem

NO_PRICE = "the feed gives no price"


class FeedError(Exception):
    """Its words go on from "the feed"."""


@dataclass(frozen=True)
class FeedPage:
    items: list[FeedItem] = field(default_factory=list)
    next_urls: list[str] = field(default_factory=list)
    fault: str | None = None  # as that of a FeedError, where the items still name pages


def objects_of(text: str, key: str | None = None) -> list[dict[str, Any]]:
    """The list that is the text, or that it has under `key`."""
    try:
        data = json.loads(text, parse_float=Decimal, parse_constant=str)
    except (ValueError, RecursionError):
        raise FeedError("is cut short, or is not JSON") from None
    listed = data.get(key) if key and isinstance(data, dict) else data
    if not isinstance(listed, list) or not all(isinstance(one, dict) for one in listed):
        raise FeedError("is not a list of products")
    return listed


def found_offer(variant_id: str | None, place: str, **values: Any) -> FoundOffer:
    """`place` says where in the feed the price is."""
    price, regular = values.pop("price") or None, values.pop("regular_price")
    offer = Offer(
        price=price,
        regular_price=regular if price and regular and regular > price else None,
        price_source=FEED_SOURCE if price else None,
        no_price_reason=None if price else NO_PRICE,
        **values,
    )
    return FoundOffer(offer, f"{FEED_SOURCE}, {place}" if price else None, variant_id)


def number_in(url: str, name: str, default: int) -> int:
    value = dict(parse_qsl(url.partition("?")[2])).get(name, "")
    return int(value) if value.isdecimal() and len(value) < 10 else default


def with_parameters(url: str, **values: object) -> str:
    address, _, query = url.partition("?")
    return f"{address}?{urlencode(dict(parse_qsl(query)) | values, safe='/')}"


def check_length(found: int, skipped: int, page_size: int, total: int) -> None:
    if found < min(page_size, total - skipped):
        raise FeedError(f"is cut short, at {skipped + found} of its {total} entries")
