"""The topic `frontier`: all that the scheduler hears."""

from dataclasses import dataclass, field
from decimal import Decimal

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.offers import Availability
from evercrawl_core.contracts.records.requests import StoredCopy
from evercrawl_core.contracts.records.seeds import Action, Seed, SeedPast
from evercrawl_core.contracts.records.ticket import Ticket, Ticketed


@dataclass(frozen=True, slots=True)
class SealedSecrets:
    ciphertext: bytes = field(repr=False)
    proxies: list[str]
    fingerprint: str
    exact_market: str | None
    market_basis: str


@dataclass(frozen=True, slots=True)
class SeedOrder:
    sequence: int
    action: Action
    seed_id: str
    site: str
    seed: Seed | None = None
    sealed: SealedSecrets | None = None
    keeps_secrets: bool = False
    last_run_id: str | None = None
    past: SeedPast | None = None


@dataclass(frozen=True, slots=True)
class FeedPart:
    items: bytes = b""
    next_urls: list[str] = field(default_factory=list)
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class Report(Ticketed):
    ticket: Ticket
    outcome: Outcome
    detail: str | None = None
    final_url: str | None = None
    retry_after: float | None = None
    links: bytes = b""
    dropped_links: dict[str, int] = field(default_factory=dict)
    is_challenge: bool = False
    sitemaps: list[str] = field(default_factory=list)
    fingerprint: str = ""
    stored: StoredCopy | None = None
    is_unchanged: bool = False
    fetched_at: float = 0.0
    lateness: float = 0.0
    cuts: list[str] = field(default_factory=list)
    next_page: str | None = None
    feed_url: str | None = None
    feed: FeedPart | None = None
    robots: str = ""


class CarriesReport(Ticketed):
    __slots__ = ()
    report: Report

    @property
    def ticket(self) -> Ticket:  # type: ignore[override]
        return self.report.ticket


@dataclass(frozen=True, slots=True)
class ShownOffer:
    price: Decimal | None
    currency: str | None = None
    currency_symbol: str | None = None
    availability: Availability | None = None
    variant_id: str | None = None
    sku: str | None = None


@dataclass(frozen=True, slots=True)
class Verdict(Ticketed):
    ticket: Ticket
    offers: int
    failure: str | None = None
    rule_matches: list[str] = field(default_factory=list)
    rule_misses: list[str] = field(default_factory=list)
    product: str = ""
    needs_browser: bool = False
    canonical: str | None = None
    interstitial: str | None = None
    cuts: list[str] = field(default_factory=list)
    shown: list[ShownOffer] = field(default_factory=list)
    reading: str = ""
    listing: str = ""
    is_summary: bool = False


@dataclass(frozen=True, slots=True)
class PageRole:
    site: str
    seed_id: str
    run_id: str
    url: str
    repeats: str | None = None
    may_differ: bool = False


@dataclass(frozen=True, slots=True)
class ReadAgain:
    site: str
    seed_id: str
    run_id: str
    url: str
