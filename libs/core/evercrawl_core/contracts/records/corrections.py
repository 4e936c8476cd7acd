"""The records that ask the writer to change what it has stored. `schemas/` documents each field."""

from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.products import PageOffers


@dataclass(frozen=True, slots=True)
class Reextraction:
    site: str
    id: str
    at: datetime
    page: PageOffers
    later: Outcome | None = None


@dataclass(frozen=True, slots=True)
class Confirmation:
    site: str
    id: str


@dataclass(frozen=True, slots=True)
class RunDrop:
    site: str
    id: str
    at: datetime
    run_id: str


@dataclass(frozen=True, slots=True)
class Merge:
    site: str
    id: str
    at: datetime
    offer_id: str
    other_id: str


@dataclass(frozen=True, slots=True)
class Split:
    site: str
    id: str
    at: datetime
    offer_id: str
    merged_id: str | None = None
    run_id: str | None = None
    url: str | None = None


@dataclass(frozen=True, slots=True)
class SiteUpgrade:
    site: str


Correction = Reextraction | Confirmation | RunDrop | Merge | Split
CountCorrections = Callable[[Reextraction], Awaitable[Counter[str]]]  # what the writer would change, by kind
CORRECTION_KINDS: tuple[type[Correction], ...] = (Reextraction, Confirmation, RunDrop, Merge, Split)
