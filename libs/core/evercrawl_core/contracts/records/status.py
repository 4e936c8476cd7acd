"""The topic `status`: what the scheduler tells of seeds, runs and URLs."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.seeds import Seed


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
    hold: str | None = None
    abandoned_markets: list[str] = field(default_factory=list)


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
    advice: str | None = None
    from_feed: int = 0


@dataclass(frozen=True, slots=True)
class UrlOutcome:
    site: str
    run_id: str
    url: str
    outcome: Outcome
    detail: str | None = None
    final_url: str | None = None
