"""Chooses the pages that a feed is checked against. They are also how barcodes and specifications come in."""

from bisect import insort
from itertools import chain, islice

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_core.web.urls import digest
from evercrawl_scheduler.discovery.fed_products import FedProduct
from evercrawl_scheduler.state.rows import FeedRun, RunRow, UrlRow

MIN_SAMPLE, MAX_SAMPLE = 5, 100
PRODUCTS_PER_PAGE = 300
# A small shop's sample grows to a quarter of its products, while the whole run stays this cheap.
SMALL_SAMPLE, SMALL_RUN = 12, 20
ANY_PAGES = 2  # or pages that were read once would wait until all others have been
_SPECIAL = ("with a new stock", "on sale", "with variants", "sold out")  # feeds go wrong for just these
_ANY, _UNREAD, _CHANGED = "any", "unread", "changed"
_LOT_LENGTH = 8


def nominate(run: RunRow, feed: FeedRun, row: UrlRow, product: FedProduct) -> None:
    """A changed product is read in any case, and if its page disagrees, that says little of the others."""
    offers = [found.offer for found in product.offers]
    traits = {
        "with a new stock": product.is_restocked_since(row),
        "on sale": any(offer.regular_price for offer in offers),
        "with variants": len(offers) > 1,
        "sold out": any(offer.availability == Availability.OUT_OF_STOCK for offer in offers),
        _UNREAD: not row.reading,
        _ANY: True,
    }
    for kind in [_CHANGED] if row.prices and not product.is_as_in(row) else filter(traits.get, traits):
        candidates = feed.candidates.setdefault(kind, [])
        insort(candidates, lot_of(run, row) + row.url_key)
        del candidates[1 if kind in _SPECIAL else MAX_SAMPLE :]


def lot_of(run: RunRow, row: UrlRow) -> str:
    """Random, and the same in a replay."""
    return digest(run.run_id, row.url_key)[:_LOT_LENGTH]


def draw(run: RunRow, feed: FeedRun, at_most: float) -> list[str]:
    """The keys of the sample's URLs."""
    small = min(SMALL_SAMPLE, feed.products // 4, SMALL_RUN - sum(run.counts.values()))
    size = min(max(MIN_SAMPLE + feed.products // PRODUCTS_PER_PAGE, small), MAX_SAMPLE, at_most)
    of = {kind: feed.candidates.get(kind, []) for kind in (*_SPECIAL, _ANY, _UNREAD, _CHANGED)}
    is_special = [one for kind in _SPECIAL for one in of[kind]][: max(int(size) - ANY_PAGES - 1, 0)]
    order = chain(is_special, of[_ANY][:ANY_PAGES], of[_UNREAD], of[_ANY], of[_CHANGED])
    return [one[_LOT_LENGTH:] for one in islice(dict.fromkeys(order), max(int(size), 0))]
