"""The scheduler's state, row by row. `schemas/` documents each field."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum, auto
from functools import lru_cache

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import SealedSecrets
from evercrawl_core.contracts.records.requests import StoredCopy
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import SeedState
from evercrawl_core.seeds.markets import exact_market, market_basis
from evercrawl_core.web.urls import digest


class UrlState(StrEnum):
    QUEUED = auto()
    RETRYING = auto()
    RELEASED = auto()  # sent to a fetcher, and waiting for the report
    UNJUDGED = auto()  # fetched, and waiting for the product-extractor's verdict
    DONE = auto()


class Priority(IntEnum):
    SEED = 0
    KNOWN_PRODUCT = 1
    LISTED = 2  # in a sitemap. The next sitemap is read only once these are out
    SITEMAP = 3
    GUESSED_SITEMAP = 4
    LINK = 5
    FEED = 6


class ShapeKind(StrEnum):
    GIVEN = auto()  # the seed, known products, watch lists, and what sitemaps list
    NEAR = auto()  # no query, and within two links of a page that promises products
    FAR = auto()  # no query, and further away
    QUERY = auto()  # any other URL with a query
    RESPELT = auto()  # like an earlier URL but for one value, such as a fresh `t=`
    PAGING = auto()  # its page's path with another page number, or a query that the page marks with `rel=next`
    FACET = auto()  # its page's path with one parameter changed: a filter or a sort order
    GROWN = auto()  # its page's URL with a third copy of a segment or parameter, as in `/a/more/more/more`


@dataclass(slots=True)
class SeedRow:
    seed_number: int
    seed_id: str
    site: str
    seed: Seed
    state: SeedState
    requested_at: float | None = None
    next_tick: float | None = None
    last_run_id: str | None = None
    sweep_from: str | None = None
    runs: int = 0
    markets: dict[str, str] = field(default_factory=dict)
    applied: int = 0
    start_url: str | None = None
    sealed: SealedSecrets | None = None
    started_at: float | None = None
    hold: str | None = None
    feed_url: str | None = None
    feed_currency: str | None = None
    reads_all_until_run: int = 0
    leading_patterns: list[str] = field(default_factory=list)
    was_stopped: bool = False
    listing: str = ""

    @property
    def market(self) -> str | None:
        remembered = self.markets.get(market_basis(self.seed, self.sealed)) if self.markets else None
        return self.seed.market or remembered or exact_market(self.seed, self.sealed)

    @property
    def key(self) -> str:
        return f"seed/{self.seed_number}"


@dataclass(slots=True)
class Lane:
    """Counts a run's unfinished URLs on one host."""

    queued: int = 0
    retrying: int = 0
    released: int = 0
    unjudged: int = 0

    def count(self, state: UrlState, change: int) -> None:
        if state != UrlState.DONE:
            setattr(self, state, getattr(self, state) + change)


@dataclass(slots=True)
class Recall:
    """A cursor over the products that a seed's earlier runs found, which a new run requests again."""

    seed_number: int
    after: str = ""


class FeedStage(StrEnum):
    READING = auto()
    LISTING = auto()  # a few sitemaps, which show what the feed lacks
    CHECKING = auto()
    TRUSTED = auto()
    REFUSED = auto()


@dataclass(slots=True)
class FeedRun:
    """How far a run is with its shop's catalogue feed."""

    url: str
    stage: FeedStage = FeedStage.READING
    products: int = 0
    patterns: list[str] = field(default_factory=list)
    candidates: dict[str, list[str]] = field(default_factory=dict)
    probes: list[str] = field(default_factory=list)
    lacks_many: bool = False
    reads_strays: bool = False
    unknown_reads: int = 0
    sampled: int = 0
    agreed: int = 0
    currency: str | None = None
    currency_symbol: str | None = None
    published: int = 0
    fault: str | None = None
    listings_read: int = 0


@dataclass(slots=True)
class RunRow:
    run_id: str
    site: str
    url: str
    seed_numbers: list[int]
    seed_ids: list[str]
    started_at: float
    joined_at: float
    scope: list[str]
    lanes: dict[str, Lane] = field(default_factory=dict)
    recalls: list[Recall] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    dropped_links: dict[str, int] = field(default_factory=dict)
    capped: dict[str, int] = field(default_factory=dict)
    tallies: dict[str, int] = field(default_factory=dict)
    rule_matches: dict[str, int] = field(default_factory=dict)
    rule_misses: dict[str, int] = field(default_factory=dict)
    examples: dict[str, str] = field(default_factory=dict)
    admitted: int = 0
    stop_reason: str | None = None
    stop_by: float | None = None
    cancelled: bool = False
    version: int = 0
    closing_from: str | None = None
    rereading_from: str | None = None
    feed: FeedRun | None = None

    @property
    def key(self) -> str:
        return f"run/{self.run_id}"

    def total(self, *states: UrlState) -> int:
        return sum(getattr(lane, state) for lane in self.lanes.values() for state in states)


@dataclass(slots=True)
class HostRow:
    host: str
    hold_until: float = 0.0
    strikes: int = 0
    slowdown: float = 1.0
    errors: int = 0
    is_rendered: bool = False
    has_asked_to_wait: bool = False

    @property
    def key(self) -> str:
        return self.key_of(self.host)

    @staticmethod
    def key_of(host: str) -> str:
        return f"host/{host}"


@dataclass(slots=True)
class ShapeRow:
    """A URL pattern, such as `/c/*?color=*`, and what its pages have brought in one run."""

    run_id: str
    host: str
    kind: ShapeKind
    name: str
    queued: int = 0
    released: int = 0
    judged: int = 0
    products: int = 0
    spent: int = 0
    trust: int = 0
    unjudged: int = 0
    left_out: int = 0

    @property
    def id(self) -> str:
        return shape_id(self.host, self.kind, self.name)

    @property
    def key(self) -> str:
        return f"shape/{self.run_id}/{self.id}"


@lru_cache(maxsize=10_000)
def shape_id(host: str, kind: ShapeKind, name: str) -> str:
    return digest(host, kind, name)[:10]


@dataclass(slots=True)
class UrlRow:
    seed_number: int
    url_key: str
    url: str
    host: str
    run_id: str
    state: UrlState
    priority: int
    position: int
    is_product: bool = False
    due_at: float = 0.0
    release: int = 0
    attempts: int = 0
    reissues: int = 0
    verdict: Outcome | None = None
    shape: str = ""
    depth: int = 0
    parent: str = ""
    base: str = ""
    distance: int = 0
    fingerprint: str = ""
    product: str = ""
    has_new_links: bool = False
    has_yield: bool = False
    fetched_at: float = 0.0
    stored: StoredCopy | None = None
    final_url: str | None = None
    misses: int = 0
    reading: str = ""
    finds: int = 0
    repeats: str = ""
    may_differ: bool = False
    skip_until_run: int = 0
    skip_until: float = 0.0
    finder: int | None = None
    basis: str = ""
    kept_reading: str = ""
    links: bytes = b""
    links_note: str = ""
    doubts: int = 0
    is_repeated: bool = False
    is_counted: bool = False
    is_listing: bool = False
    is_barren: bool = False
    linked_at: float = 0.0
    prices: str = ""
    feed_words: str = ""
    feed_items: bytes = b""
    is_by_page: bool = False
    is_summary: bool = False

    @property
    def key(self) -> str:
        return f"url/{self.seed_number}/{self.url_key}"


@dataclass(slots=True)
class InboxRow:
    """The partition's own position: its input offset, its last seed order and its clock."""

    offset: int = 0
    sequence: int = -1
    version: int = 0
    clock_lead: float = 0.0
    format: int = 1

    @property
    def key(self) -> str:
        return "inbox"


Row = SeedRow | RunRow | HostRow | ShapeRow | UrlRow | InboxRow
ROW_KINDS: tuple[type[Row], ...] = (SeedRow, RunRow, HostRow, ShapeRow, UrlRow, InboxRow)


def add_counts(totals: dict[str, int], more: Mapping[str, int]) -> None:
    for name, count in more.items():
        totals[name] = totals.get(name, 0) + count
