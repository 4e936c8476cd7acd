"""The shapes of the answers, for OpenAPI. The rows themselves are the store's documents."""

import dataclasses
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.price_changes import Change
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import RunState, SeedState
from evercrawl_store.shop_health import ShopHealth

T = TypeVar("T")


@dataclass
class Problem:
    field: str | None
    message: str


@dataclass
class Page(Generic[T]):
    """Follow `next` until it is null. A page may be short, or empty, before that."""

    items: list[T]
    next: str | None
    message: str = field(default="", kw_only=True)  # only where the list may be incomplete, or `site` is not known


@dataclass(frozen=True, kw_only=True)
class StoredOffer(Offer):
    site: str
    market: str | None
    offer_id: str
    run_id: str
    fetched_at: datetime
    price_evidence: str | None
    delisted_at: datetime | None
    merged_into: str | None = None


@dataclass(frozen=True, kw_only=True)
class StoredChange(Change):
    cursor: str


@dataclass
class Corrected:
    """A split also says at which run or page it was made."""

    offer_id: str
    run_id: str | None = None
    url: str | None = None


@dataclass(frozen=True, kw_only=True)
class StoredSeed(Seed):
    """Its secrets are hidden."""

    site: str
    state: SeedState
    next_run_at: datetime | None
    last_run_id: str | None
    fingerprint: str
    in_market: str | None = None
    applied: int = 0
    start_url: str | None = None
    hold: str | None = None


@dataclass
class RejectedSeed:
    id: str
    state: Literal["rejected"]
    reason: str
    sent: str


@dataclass
class Run:
    seed: str
    seeds: list[str]
    url: str
    site: str
    run_id: str
    state: RunState
    reason: str | None
    advice: str | None
    is_paused: bool
    causes: list[str]
    started_at: datetime
    ended_at: datetime | None
    dropped_at: datetime | None
    counts: dict[str, int]
    from_feed: int
    dropped_links: dict[str, int]
    capped: dict[str, int]
    rules: dict[str, dict[str, int]]
    waiting: int
    in_flight: int


@dataclass
class Shop:
    id: str
    health: ShopHealth
    cause: str | None
    url: str | None = None
    site: str | None = None
    schedule: str | None = None
    timezone: str | None = None
    is_running: bool = False
    products: int | None = None
    last_run_id: str | None = None
    last_ended_at: str | None = None
    next_run_at: str | None = None
    name: str | None = None
    tags: list[str] = field(default_factory=list)
    market: str | None = None
    is_watch_list: bool = False
    advice: str | None = None


@dataclass
class Shops(Page[Shop]):
    totals: dict[ShopHealth, int]


@dataclass
class Schedule:
    cron: str
    meaning: str
    timezone: str
    next_runs: list[datetime]


@dataclass
class EntryResult:
    index: int
    result: Literal["accepted", "valid", "invalid", "exists"]
    id: str | None = None
    site: str | None = None
    field: str | None = None
    message: str | None = None
    place: str | None = None
    url: str | None = None
    pages: int = 0  # of a watch list


@dataclass
class Receipt(Problem):
    """`field` is that of the first refused entry. One that `exists` has the id and site of the seed that is there."""

    accepted: int = 0
    invalid: int = 0
    entries: list[EntryResult] = dataclasses.field(default_factory=list)
    notes: list[str] = dataclasses.field(default_factory=list)


PROBLEMS: dict[int | str, dict[str, Any]] = {
    401: {"model": Problem, "description": "The token is missing or wrong"},
    403: {"model": Problem, "description": "The token may only read, or the call came from a page of another origin"},
    404: {"model": Problem, "description": "There is no such thing"},
    422: {"model": Problem, "description": "A parameter is wrong"},
    503: {"model": Problem, "description": "Kafka or the store is down"},
}
