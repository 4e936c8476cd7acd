"""The topic `products`: what a crawl tells the writer. Its corrections have a module of their own."""

from dataclasses import dataclass, field
from datetime import datetime

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.requests import Visit


@dataclass(frozen=True, slots=True)
class FoundOffer:
    offer: Offer
    price_evidence: str | None = None
    variant_id: str | None = None
    choices: list[str] = field(default_factory=list)
    is_sold_by_shop: bool = False
    known_as: str | None = None  # the code that it is recognised by, where that is not its SKU. Empty for none


@dataclass(frozen=True, slots=True)
class PageOffers:
    site: str
    run_id: str
    url: str
    fetched_at: datetime
    offers: list[FoundOffer]
    market: str | None = None
    visit: Visit = field(default_factory=Visit)
    ignore_params: list[str] = field(default_factory=list)
    canonical: str | None = None
    language: str = ""
    translations: str = ""
    choices: list[str] = field(default_factory=list)
    asks_for_text: bool = False
    reading: str = ""
    feed_url: str | None = None
    is_filled_in: bool = False
    is_confirmed: bool = False


@dataclass(frozen=True, slots=True)
class SameOffers:
    site: str
    run_id: str
    url: str
    fetched_at: datetime
    market: str | None
    visit: Visit
    ignore_params: list[str]
    reading: str


@dataclass(frozen=True, slots=True)
class Observation:
    site: str
    offer_id: str
    run_id: str
    fetched_at: datetime
    offer: Offer
    market: str | None = None
    price_evidence: str | None = None


@dataclass(frozen=True, slots=True)
class Absence:
    site: str
    run_id: str
    url: str
    market: str | None
    outcome: Outcome
    offer_ids: list[str]
    sequence: int = 0


@dataclass(frozen=True, slots=True)
class RunUrls:
    site: str
    run_id: str
    outcome: Outcome
    first: int
    urls: list[str]
    details: dict[str, str] = field(default_factory=dict)
    final_urls: dict[str, str] = field(default_factory=dict)
