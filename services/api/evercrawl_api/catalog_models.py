"""The shapes of the answers about the catalogue, for OpenAPI."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from evercrawl_api.models import Page, StoredOffer
from evercrawl_core.catalog.comparing import LeftOut
from evercrawl_core.contracts.records.catalog import Product
from evercrawl_store.matches import MatchStatus


@dataclass
class Done:
    is_stored: bool


@dataclass
class CatalogPage(Page[Product]):
    own_shop: str | None
    rates: dict[str, str]


@dataclass
class CatalogReceipt:
    """`notes` name what of a file was left out."""

    added: int
    changed: int
    unchanged: int
    removed: int
    invalid: int
    faults: list[str]
    notes: list[str]


@dataclass
class StoredMatch:
    id: str
    offer_id: str
    status: MatchStatus
    score: float | None
    reasons: list[str]
    by: Literal["matcher", "person"]
    name: str
    offer_name: str | None
    site: str
    options: dict[str, str]
    url: str | None
    price: str | None
    currency: str | None
    product: Product
    offer: StoredOffer


@dataclass
class Competitor:
    """`price` is in the product's currency, and null where it is left out."""

    price: str | None
    site: str
    url: str | None
    offer_id: str
    fetched_at: datetime
    market: str | None
    seller: str | None
    name: str
    shop_price: str | None
    shop_currency: str | None
    currency_symbol: str | None
    without_tax: bool
    left_out: LeftOut | None = None


@dataclass
class Comparison:
    id: str
    name: str
    price: str | None
    currency: str | None
    offers: int
    lowest: Competitor | None
    gap: str | None
    gap_percent: float | None
    rank: int | None
    in_review: int
    note: str | None
    competitors: list[Competitor]


@dataclass
class Totals:
    """`products` is the sum of the next three, and `in_review` counts matches."""

    products: int
    undercut: int
    cheapest: int
    uncompared: int
    in_review: int


@dataclass
class Comparisons(Page[Comparison]):
    has_catalog: bool
    totals: Totals | None


@dataclass(frozen=True, kw_only=True)
class MatchedOffer(StoredOffer):
    product_id: str | None


@dataclass
class PricePoint:
    """`availability` is `delisted` where the offer's page no longer had it."""

    at: datetime
    price: str | None
    currency: str | None
    run_id: str | None = None
    availability: str | None = None


@dataclass
class Prices:
    points: list[PricePoint]
