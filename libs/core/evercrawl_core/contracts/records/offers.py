"""An offer, and the topic `offers`, which has the latest words of each."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from enum import StrEnum, auto


class Availability(StrEnum):
    UNKNOWN = auto()  # only how a value from a later release reads
    IN_STOCK = auto()
    OUT_OF_STOCK = auto()
    PREORDER = auto()
    BACKORDER = auto()
    DISCONTINUED = auto()


@dataclass(frozen=True, slots=True)
class UnitPrice:
    price: Decimal
    unit: str


@dataclass(frozen=True, slots=True)
class ConditionalPrice:
    kind: str
    price: Decimal
    label: str
    instalments: int | None = None


@dataclass(frozen=True, slots=True)
class Quantity:
    """Six cans of 330 ml are the amount 330, the unit ml and the count 6."""

    amount: Decimal
    unit: str
    count: int = 1


@dataclass(frozen=True, slots=True)
class Offer:
    """One variant of a product, as a page offers it."""

    url: str | None = None
    name: str | None = None
    brand: str | None = None
    sku: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    price: Decimal | None = None
    regular_price: Decimal | None = None
    currency: str | None = None
    availability: Availability | None = None
    no_price_reason: str | None = None
    price_source: str | None = None
    currency_symbol: str | None = None
    unit_price: UnitPrice | None = None
    conditional_prices: list[ConditionalPrice] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)
    seller: str | None = None
    condition: str | None = None
    specifications: dict[str, str] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    image: str | None = None
    quantity: Quantity | None = None


@dataclass(frozen=True, slots=True)
class OfferUpdate:
    site: str
    offer_id: str
    market: str | None
    offer: Offer
    delisted_at: datetime | None = None
    merged_into: str | None = None
    is_withdrawn: bool = False
