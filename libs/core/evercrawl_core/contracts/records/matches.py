"""The topic `matches`, and what the writer is asked on `products` about the catalogue."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class OfferMatch:
    site: str
    offer_id: str
    product_id: str | None = None
    is_certain: bool = False
    score: float = 0.0
    reasons: list[str] = field(default_factory=list)
    is_news: bool = False
    merged_into: str | None = None


@dataclass(frozen=True, slots=True)
class MatchReview:
    site: str
    id: str
    offer_id: str
    product_id: str
    is_same: bool | None


@dataclass(frozen=True, slots=True)
class SiteMatched:
    site: str
    version: int


@dataclass(frozen=True, slots=True)
class OwnShop:
    site: str
    id: str
    is_own: bool


@dataclass(frozen=True, slots=True)
class UndercutCheck:
    site: str
    offer_id: str
    product_id: str
    at: datetime
    raised_from: Decimal | None = None
