"""A place is one page on which an offer was seen, with what that page last showed of it."""

from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
from evercrawl_store.documents import write_stamp
from evercrawl_writer.offers.clues import Clues, clues_of
from evercrawl_writer.offers.comparison import is_form_of


class Order(NamedTuple):
    """Says which of two fetches is the later. The scheduler's count decides, since clocks jump and differ."""

    sequence: int  # 0 for a request from format 1
    stamp: int

    def follows(self, other: "Order") -> bool:
        return self > other if self.sequence else self.stamp > other.stamp


@dataclass(slots=True, eq=False)
class Place:
    clues: Clues
    price: Decimal | None = None
    currency: str | None = None
    currency_symbol: str | None = None
    availability: Availability | None = None
    run_id: str = ""
    sequence: int = 0
    stamp: int = 0
    seed_id: str = ""
    via: str | None = None  # the URL that was requested, where it redirected here
    # The rest is for a place that an offer remembers.
    is_lead: bool = False  # the offer's price and stock follow this page
    is_left: bool = False  # the offer is no longer there
    is_disputed: bool = False  # it last showed another price than the lead
    has_odd_stock: bool = False  # it words its stock otherwise than the lead
    is_pinned: bool = False  # a user's merge put it here
    origin: str | None = None  # the offer that it was merged in from

    @property
    def order(self) -> Order:
        return Order(self.sequence, self.stamp)

    @property
    def requested_url(self) -> str:
        return self.via or self.clues.url

    @property
    def rank(self) -> tuple[tuple[int, ...], str]:
        return self.clues.rank, self.clues.url

    @property
    def lead_rank(self) -> tuple[bool, bool, tuple[int, ...], str]:
        """A page that names its variant cannot pass another off as it."""
        return self.clues.address.is_form, self.clues.variant_id is None, *self.rank

    def has_currency_of(self, other: "Place") -> bool:
        if self.currency and other.currency:
            return self.currency == other.currency
        if self.clues.address.locale != other.clues.address.locale and self.currency != other.currency:
            return not (self.price and other.price)  # `$` may be another dollar there
        return not (self.currency_symbol and other.currency_symbol) or self.currency_symbol == other.currency_symbol

    def has_price_of(self, other: "Place") -> bool:
        return self.price == other.price and self.has_currency_of(other)

    def agrees_with(self, other: "Place") -> bool:
        """A lesser page whose price cannot be read says nothing against a better one's."""
        lesser = max(self, other, key=lambda place: place.lead_rank)
        return self.has_price_of(other) or (lesser.price is None and self.has_currency_of(other))

    def is_form_of(self, product: "Place") -> bool:
        return is_form_of(self.clues, product.clues, is_same_price=self.price in (None, product.price))

    def update(self, seen: "Place") -> None:
        if self.clues.address.locale == seen.clues.address.locale:
            seen.clues.is_foreign &= self.clues.is_foreign  # whichever seed fetched it
        was_fetched_directly = self.run_id == seen.run_id and self.via is None
        self.has_odd_stock &= self.availability == seen.availability
        self.clues, self.via, self.is_left = seen.clues, None if was_fetched_directly else seen.via, False
        self.price, self.currency, self.currency_symbol = seen.price, seen.currency, seen.currency_symbol
        self.availability, self.run_id, self.seed_id = seen.availability, seen.run_id, seen.seed_id
        self.sequence, self.stamp = seen.sequence or self.sequence, seen.stamp


def order_of(page: PageOffers) -> Order:
    return Order(page.visit.sequence, write_stamp(page.fetched_at))


def place_of(found: FoundOffer, page: PageOffers) -> Place:
    offer, requested = found.offer, page.visit.url
    return Place(
        clues_of(found, page),
        offer.price,
        offer.currency,
        offer.currency_symbol,
        offer.availability,
        page.run_id,
        *order_of(page),
        page.visit.seed_id,
        requested if requested not in ("", page.url) else None,
    )
