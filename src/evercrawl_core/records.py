"""The records of `schemas/` as Python values. The schemas document each field; a test keeps the two equal."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from enum import StrEnum, auto

from evercrawl_core.outcomes import Outcome


class Action(StrEnum):
    UNKNOWN = auto()
    PUT = auto()
    EVICT = auto()
    PAUSE = auto()
    RESUME = auto()
    RUN = auto()
    CANCEL = auto()
    REMOVE = auto()


class Availability(StrEnum):
    UNKNOWN = auto()  # only how a value from a later release reads
    IN_STOCK = auto()
    OUT_OF_STOCK = auto()
    PREORDER = auto()
    BACKORDER = auto()
    DISCONTINUED = auto()


class ChangeKind(StrEnum):
    UNKNOWN = auto()  # only how a kind from a later release reads
    NEW = auto()
    PRICE = auto()
    STOCK = auto()
    DELISTED = auto()


class UrlKind(StrEnum):
    PAGE = auto()
    SEED = auto()
    SITEMAP = auto()
    GUESSED_SITEMAP = auto()


class SeedState(StrEnum):
    ACTIVE = auto()
    PAUSED = auto()
    REMOVED = auto()


class RunState(StrEnum):
    RUNNING = auto()
    COMPLETE = auto()
    PARTIAL = auto()
    BLOCKED = auto()
    FAILED = auto()
    CANCELLED = auto()


@dataclass(frozen=True, slots=True)
class Seed:
    url: str
    id: str | None = None
    scheduler: str | None = None
    timezone: str = "UTC"
    rate: float = 1.0
    max_pages: int | None = None
    max_seconds: float | None = None
    currency: str | None = None
    rules: dict[str, str] = field(default_factory=dict)
    max_depth: int | None = None
    priority: int = 0
    spread: float = 0.0
    allow: list[str] = field(default_factory=list)
    deny: list[str] = field(default_factory=list)
    follow: list[str] = field(default_factory=list)
    ignore_params: list[str] = field(default_factory=list)
    sitemaps: bool = True
    watch: list[str] = field(default_factory=list)
    render: list[str] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    cookies: dict[str, str] = field(default_factory=dict, repr=False)
    language: str | None = None
    proxies: list[str] = field(default_factory=list, repr=False)
    market: str | None = None
    secret: str | None = None


@dataclass(frozen=True, slots=True)
class SealedSecrets:
    ciphertext: bytes = field(repr=False)
    proxies: list[str]
    fingerprint: str
    exact_market: str | None
    market_basis: str


@dataclass(frozen=True, slots=True)
class Visit:
    seed_id: str = ""
    sequence: int = 0
    url: str = ""
    start_url: str = ""
    former_host: str | None = None
    is_early: bool = False
    was_product: bool = False


@dataclass(frozen=True, slots=True)
class Section:
    seed_id: str
    url: str
    currency: str | None = None
    rules: dict[str, str] = field(default_factory=dict)
    applied: int = 0
    is_watched: bool = False


@dataclass(frozen=True, slots=True)
class Hints:
    currency: str | None = None
    rules: dict[str, str] = field(default_factory=dict)
    market: str | None = None
    ignore_params: list[str] = field(default_factory=list)
    visit: Visit = field(default_factory=Visit)


@dataclass(frozen=True, slots=True)
class Access:
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    cookies: dict[str, str] = field(default_factory=dict, repr=False)
    language: str | None = None
    proxies: list[str] = field(default_factory=list, repr=False)
    secret: str | None = None
    sealed: bytes | None = field(default=None, repr=False)
    needs_tls: bool = False


@dataclass(frozen=True, slots=True)
class LinkRules:
    follows: bool = True
    allow: list[str] = field(default_factory=list)
    deny: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class StoredCopy:
    url: str
    etag: str | None
    last_modified: str | None
    content_type: str
    digest: str
    fetched_at: float


@dataclass(frozen=True, slots=True)
class SeedCommand:
    action: Action
    id: str


@dataclass(frozen=True, slots=True)
class SeedOrder:
    sequence: int
    action: Action
    seed_id: str
    site: str
    seed: Seed | None = None
    sealed: SealedSecrets | None = None


@dataclass(frozen=True, slots=True)
class SeedReceipt:
    site: str
    seed_id: str
    sequence: int
    rejection: str | None = None
    excerpt: str = ""


@dataclass(frozen=True, slots=True)
class SeedStatus:
    site: str
    seed_id: str
    seed: Seed
    state: SeedState
    next_run_at: datetime | None
    last_run_id: str | None
    version: int
    fingerprint: str = ""
    market: str | None = None
    applied: int = 0
    start_url: str | None = None


@dataclass(frozen=True, slots=True)
class RunStatus:
    site: str
    run_id: str
    seed_ids: list[str]
    url: str
    state: RunState
    reason: str | None
    causes: list[str]
    started_at: datetime
    ended_at: datetime | None
    counts: dict[str, int]
    dropped_links: dict[str, int]
    capped: dict[str, int]
    rule_matches: dict[str, int]
    rule_misses: dict[str, int]
    waiting: int
    in_flight: int
    version: int


@dataclass(frozen=True, slots=True)
class Ticket:
    site: str
    run_id: str
    url_key: str
    release: int

    @property
    def request_id(self) -> str:
        return f"{self.run_id}/{self.url_key}/{self.release}"


class Ticketed:
    """A record that belongs to one request."""

    __slots__ = ()
    ticket: Ticket

    @property
    def site(self) -> str:
        return self.ticket.site


@dataclass(frozen=True, slots=True)
class Request(Ticketed):
    ticket: Ticket
    url: str
    scope: list[str]
    kind: UrlKind
    rate: float
    drop_after: float
    hints: Hints = field(default_factory=Hints)
    access: Access = field(default_factory=Access)
    link_rules: LinkRules = field(default_factory=LinkRules)
    priority: int = 0
    render: bool = False
    stored: StoredCopy | None = None
    sections: list[Section] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Withdrawal:
    site: str
    run_id: str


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


@dataclass(frozen=True, slots=True)
class UrlOutcome:
    site: str
    run_id: str
    url: str
    outcome: Outcome
    detail: str | None = None
    final_url: str | None = None


class _CarriesReport(Ticketed):
    __slots__ = ()
    report: Report

    @property
    def ticket(self) -> Ticket:  # type: ignore[override]
        return self.report.ticket


@dataclass(frozen=True, slots=True)
class Response(_CarriesReport):
    report: Report
    url: str
    scope: list[str]
    fetched_at: datetime
    content_type: str = ""
    body: bytes = b""
    robots: bytes = b""
    hints: Hints = field(default_factory=Hints)
    link_rules: LinkRules = field(default_factory=LinkRules)
    kind: UrlKind = UrlKind.PAGE


@dataclass(frozen=True, slots=True)
class Discovery(_CarriesReport):
    report: Report
    origin: str
    scope: list[str]
    robots: bytes = b""
    link_rules: LinkRules = field(default_factory=LinkRules)
    ignore_params: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Page(Ticketed):
    ticket: Ticket
    url: str
    fetched_at: datetime
    content_type: str = ""
    body: bytes = b""
    hints: Hints = field(default_factory=Hints)
    canonical: str | None = None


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
    stand_in: str | None = None
    cuts: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class PageRole:
    site: str
    seed_id: str
    run_id: str
    url: str
    repeats: str | None = None
    may_differ: bool = False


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


@dataclass(frozen=True, slots=True)
class FoundOffer:
    offer: Offer
    price_evidence: str | None = None
    variant_id: str | None = None
    choices: list[str] = field(default_factory=list)
    is_sold_by_shop: bool = False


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
class OfferUpdate:
    site: str
    offer_id: str
    market: str | None
    offer: Offer
    delisted_at: datetime | None = None
    merged_into: str | None = None
    is_withdrawn: bool = False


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


@dataclass(frozen=True, slots=True)
class DeadLetter:
    service: str
    reason: str
    failed_at: datetime
    topic: str
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None
    headers: dict[str, bytes]


@dataclass(frozen=True, slots=True)
class Replay:
    letter: int
    replayed_at: datetime


@dataclass(frozen=True, slots=True)
class Installation:
    partitions: int


@dataclass(frozen=True, slots=True)
class PublishedSchema:
    definition: str
