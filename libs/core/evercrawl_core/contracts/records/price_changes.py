"""The topic `price-changes`."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from enum import StrEnum, auto

from evercrawl_core.contracts.records.offers import Availability


class ChangeKind(StrEnum):
    UNKNOWN = auto()  # only how a kind from a later release reads
    NEW = auto()
    PRICE = auto()
    STOCK = auto()
    DELISTED = auto()
    UNDERCUT = auto()


@dataclass(frozen=True, slots=True)
class OfferState:
    price: Decimal | None
    regular_price: Decimal | None
    currency: str | None
    availability: Availability | None


@dataclass(frozen=True, slots=True)
class Change:
    id: str
    kind: ChangeKind
    at: datetime
    site: str
    market: str | None
    offer_id: str
    run_id: str
    url: str | None
    name: str | None
    sku: str | None
    options: dict[str, str]
    old: OfferState | None
    new: OfferState | None
    reason: str | None = None
    gtin: str | None = None
    brand: str | None = None
    percent: float | None = None
    product_id: str | None = None
    own_price: Decimal | None = None
    own_currency: str | None = None
    undercuts: bool = False
    currency_symbol: str | None = None
