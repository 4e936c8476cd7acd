"""The topic `seeds`: what users ask for."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

# Keeps a URL that is crawled by hand from changing the stored seed of the same URL.
TYPED_SEED_PREFIX = "crawl:"
# As a seed's `hold`, these say why it is paused.
SECRETS_LOST = "its secrets were lost with Kafka; send the seed again with its secrets, and then resume it"
HALF_RESTORED = "not all of it has arrived; repeat the `evercrawl init` or `evercrawl copy` that brings it"


class Action(StrEnum):
    UNKNOWN = auto()
    PUT = auto()
    EVICT = auto()
    PAUSE = auto()
    RESUME = auto()
    RUN = auto()
    CANCEL = auto()
    REMOVE = auto()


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
    name: str | None = None
    tags: list[str] = field(default_factory=list)
    feeds: bool = True


@dataclass(frozen=True, slots=True)
class SeedCommand:
    action: Action
    id: str
    last_run_id: str | None = None


@dataclass(frozen=True, slots=True)
class SeedPast:
    is_paused: bool = False
    due_at: float | None = None
    last_run_id: str | None = None
    runs: int = 0
    markets: dict[str, str] = field(default_factory=dict)
    start_url: str | None = None
    version: int = 0
    pages: dict[str, int] = field(default_factory=dict)
    has_more: bool = False
    lacks_secrets: bool = False


@dataclass(frozen=True, slots=True)
class RestoredSeed:
    seed: Seed
    past: SeedPast
