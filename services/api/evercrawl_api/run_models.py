"""The shapes of the answers about a run's URLs, and about fixing a price."""

from dataclasses import dataclass
from typing import Literal

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.offers import Offer


@dataclass
class RunUrl:
    url: str
    outcome: Outcome
    reason: str
    final_url: str | None


@dataclass
class Source:
    """The offsets count UTF-16 units, as JavaScript does. They are null where the price's place is not certain."""

    text: str
    start: int | None
    end: int | None


@dataclass(frozen=True, kw_only=True)
class TriedOffer(Offer):
    price_evidence: str | None


@dataclass
class RuleTrial:
    """`seed_id` is where the rule would be saved."""

    is_matched: bool
    offers: list[TriedOffer]
    seed_id: str | None
    message: str | None


@dataclass
class SavedRule:
    seed_id: str


@dataclass
class StartedJob:
    job: str


@dataclass
class Job:
    state: Literal["running", "done", "failed"]
    counts: dict[str, int]
    message: str | None
