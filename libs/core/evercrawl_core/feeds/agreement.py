"""Whether a feed says of a product what its page says."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from evercrawl_core.contracts.records.frontier import ShownOffer
from evercrawl_core.contracts.records.offers import Availability
from evercrawl_core.contracts.records.products import FoundOffer
from evercrawl_core.contracts.records.requests import Visit
from evercrawl_core.web.urls import digest

FEED_SOURCE = "feed"  # as an offer's `price_source`
_SOLD_OUT = (Availability.OUT_OF_STOCK, Availability.DISCONTINUED)
_KEYS: tuple[Callable[[ShownOffer], Hashable], ...] = (
    lambda offer: offer.variant_id,
    lambda offer: offer.sku and (offer.sku, offer.price),
    lambda offer: offer.sku,
    lambda offer: (offer.price, offer.availability in _SOLD_OUT),
    lambda offer: (offer.price,),
    lambda _offer: True,
)


def shown_of(found: FoundOffer) -> ShownOffer:
    offer = found.offer
    return ShownOffer(
        offer.price, offer.currency, offer.currency_symbol, offer.availability, found.variant_id, offer.sku
    )


def pair_up(feed: Sequence[ShownOffer], page: Sequence[ShownOffer]) -> dict[int, int] | None:
    """For each of the page's offers by its position, that of the feed's. None unless both have the same number."""
    if len(feed) != len(page):
        return None
    pairs: dict[int, int] = {}
    for key in _KEYS:
        free: dict[Hashable, list[int]] = {}
        for position in sorted(set(range(len(feed))) - set(pairs.values()), reverse=True):
            free.setdefault(key(feed[position]), []).append(position)
        for position, offer in enumerate(page):
            if position not in pairs and (clue := key(offer)) and free.get(clue):
                pairs[position] = free[clue].pop()
    return pairs


def disagreement(feed: Sequence[ShownOffer], page: Sequence[ShownOffer]) -> str | None:
    """In words, or None if there is none."""
    pairs = pair_up(feed, page)
    if pairs is None:
        return f"the feed has {_count(feed)}, and the page {_count(page)}"
    for position, shown in enumerate(page):
        fed = feed[pairs[position]]
        if fed.price != shown.price or (fed.currency and shown.currency and fed.currency != shown.currency):
            return f"the feed has {_price(fed)}, and the page {_price(shown)}"
        if shown.availability and not is_equally_buyable(fed.availability, shown.availability):
            return f"the feed has {fed.availability or 'no stock'}, and the page {shown.availability}"
    return None


def is_a_summary(page: Sequence[FoundOffer], visit: Visit) -> bool:
    """Some pages load their variants by script, and show only a price range or the first variant."""
    return len(page) == 1 < visit.fed_offers and page[0].offer.price in (None, *visit.fed_prices)


def is_equally_buyable(one: Availability | None, other: Availability | None) -> bool:
    """Most feeds say only yes or no, where a page may say `preorder`."""
    return bool(one and other) and (one in _SOLD_OUT) == (other in _SOLD_OUT)


def with_prices_of(fed: Sequence[FoundOffer], read: Sequence[FoundOffer]) -> list[FoundOffer]:
    """Empty unless each offer that was read has one in the feed."""
    pairs = pair_up(list(map(shown_of, fed)), list(map(shown_of, read)))
    return [_with_price_of(fed[pairs[position]], found) for position, found in enumerate(read)] if pairs else []


def _with_price_of(fed: FoundOffer, read: FoundOffer) -> FoundOffer:
    """The feed's price and stock, and all else as it was read before."""
    old, new = read.offer, fed.offer
    keeps_its_stock = not new.availability or is_equally_buyable(old.availability, new.availability)
    offer = replace(
        old,
        currency=new.currency or old.currency,
        price_source=new.price_source,
        no_price_reason=new.no_price_reason,
        availability=old.availability if keeps_its_stock else new.availability,
    )
    if new.price != old.price:
        offer = replace(offer, price=new.price, regular_price=new.regular_price, unit_price=None, conditional_prices=[])
    return replace(read, offer=offer, price_evidence=fed.price_evidence)


def prices_digest(offers: Sequence[ShownOffer]) -> str:
    """Equal for a page and a feed that give the same prices to the same variants."""
    is_named = len(offers) > 1 and all(offer.variant_id for offer in offers)
    prices = (f"{is_named and one.variant_id} {one.price and one.price.normalize()} {one.currency}" for one in offers)
    return digest(*sorted(prices))[:16] if offers else ""


def _count(offers: Sequence[ShownOffer]) -> str:
    return f"{len(offers) or 'no'} offer{'s' * (len(offers) != 1)}"


def _price(offer: ShownOffer) -> str:
    return f"{offer.price} {offer.currency or ''}".strip() if offer.price else "no price"
