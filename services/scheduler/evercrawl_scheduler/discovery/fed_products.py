"""A feed's products while their rows hold them, and which URLs a run may request meanwhile."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import ShownOffer
from evercrawl_core.contracts.records.offers import Availability
from evercrawl_core.contracts.records.products import FoundOffer
from evercrawl_core.feeds.agreement import prices_digest, shown_of
from evercrawl_core.feeds.items import FeedItem, offers_of, unpack_items
from evercrawl_core.web.urls import digest
from evercrawl_scheduler.state.rows import FeedRun, FeedStage, Priority, RunRow, ShapeKind, ShapeRow, UrlRow, UrlState

# Groups of given URLs: those that the feed names, and those that are to be read by page all the same.
FED, PICKED = " fed", " picked"
KNOWN_SHAPES = [f"{Priority.KNOWN_PRODUCT.value}{group}" for group in ("", FED, PICKED)]
PRODUCTS_PER_SITEMAP = 900
_PICKED = [f"{priority.value}{PICKED}" for priority in (Priority.KNOWN_PRODUCT, Priority.LISTED)]
_OPEN = {
    FeedStage.READING: [str(Priority.SEED.value), str(Priority.FEED.value)],
    FeedStage.LISTING: [str(Priority.SITEMAP.value), str(Priority.GUESSED_SITEMAP.value)],
    FeedStage.CHECKING: _PICKED,
    FeedStage.TRUSTED: [*_PICKED, str(Priority.KNOWN_PRODUCT.value)],
}
_LATER = (Availability.PREORDER, Availability.BACKORDER)


@dataclass(frozen=True)
class FedProduct:
    offers: list[FoundOffer]
    feed_url: str
    fetched_at: float

    @property
    def shown(self) -> list[ShownOffer]:
        return [shown_of(found) for found in self.offers]

    @property
    def prices(self) -> str:
        return prices_digest(self.shown)

    @property
    def words(self) -> str:
        """A change in these is not published from the feed, since the page may word it otherwise."""
        offers = (found.offer for found in self.offers)
        told = ((o.name, o.sku, o.gtin, o.seller, o.options, o.regular_price, o.availability in _LATER) for o in offers)
        return digest(*sorted(map(repr, told)))[:16]

    def is_as_in(self, row: UrlRow) -> bool:
        """As it was when the row's offers were last published."""
        return row.prices == self.prices and row.feed_words.partition(" ")[0] in ("", self.words)

    def is_restocked_since(self, row: UrlRow) -> bool:
        return row.feed_words.partition(" ")[2] not in ("", self._stock)

    def note_in(self, row: UrlRow) -> None:
        row.prices, row.feed_words = self.prices, f"{self.words} {self._stock}"

    @property
    def _stock(self) -> str:
        return digest(*sorted(f"{offer.variant_id} {offer.availability}" for offer in self.shown))[:8]


def held_product(feed: FeedRun, row: UrlRow) -> FedProduct | None:
    return product_of(feed, unpack_items(row.feed_items)) if row.feed_items else None


def product_of(feed: FeedRun, items: list[FeedItem]) -> FedProduct | None:
    def with_a_currency(found: FoundOffer) -> FoundOffer:
        if found.offer.currency or not found.offer.price:
            return found
        return replace(found, offer=replace(found.offer, currency=feed.currency, currency_symbol=feed.currency_symbol))

    if not (offers := offers_of(items)):
        return None
    priced = next(item for item in items if item.offers)
    return FedProduct([with_a_currency(found) for found in offers], priced.feed_url, priced.fetched_at)


def open_shapes(run: RunRow, feed: FeedRun, shapes: Iterable[ShapeRow]) -> list[ShapeRow]:
    """Those with URLs that may be requested at this stage."""
    is_past_the_sitemaps = feed.stage == FeedStage.LISTING and (feed.listings_read or not sitemaps_left(run, feed))
    names = _PICKED if is_past_the_sitemaps else _OPEN[feed.stage]
    return [one for one in shapes if one.queued and one.kind == ShapeKind.GIVEN and one.name in names]


def sitemaps_left(run: RunRow, feed: FeedRun) -> int:
    """Enough for an index and the products, whose sitemaps go first."""
    spent = run.counts.get(Outcome.SITEMAP, 0) + run.counts.get(Outcome.NOT_FOUND, 0) + run.total(UrlState.RELEASED)
    return max(2 + feed.products // PRODUCTS_PER_SITEMAP - spent, 0)
