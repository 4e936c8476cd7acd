"""The topics `requests` and `render-requests`: what the scheduler asks of the fetchers."""

from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum, auto

from evercrawl_core.contracts.records.ticket import Ticket, Ticketed


class UrlKind(StrEnum):
    PAGE = auto()
    SEED = auto()
    SITEMAP = auto()
    GUESSED_SITEMAP = auto()
    FEED = auto()


@dataclass(frozen=True, slots=True)
class Visit:
    seed_id: str = ""
    sequence: int = 0
    url: str = ""
    start_url: str = ""
    former_host: str | None = None
    is_early: bool = False
    was_product: bool = False
    feed_is_unchanged: bool = False
    fed_prices: list[Decimal] = field(default_factory=list)
    fed_offers: int = 0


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
    essence: str = ""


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
    is_checked: bool = False


@dataclass(frozen=True, slots=True)
class Withdrawal:
    site: str
    run_id: str
