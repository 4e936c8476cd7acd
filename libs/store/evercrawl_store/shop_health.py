"""How a seed's shop is doing, and why, from its last runs. The API and the monitor judge by the same measures.

A run's yield is the number of products that it found.
"""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum, auto
from statistics import median
from typing import NamedTuple

from evercrawl_core.causes.advice import advice_of
from evercrawl_core.contracts.records.status import RunState
from evercrawl_store.documents import Document

RECENT_RUNS = 7
LATE_SECONDS = 15 * 60
MIN_USUAL_YIELD = 10
LOW_YIELD_RATIO = 0.5  # as in the alert ShopYieldDown
_WHILE_HELD = "The run goes on by itself then. If this happens often, lower the shop's rate."
_WHEN_OVERDUE = "Ask whoever runs evercrawl to check that its scheduler is running."
_WHEN_FEWER = "Look at the last run's URLs, to see whether the shop has shrunk or changed."


class ShopHealth(StrEnum):
    """The worst first."""

    FAILING = auto()
    REJECTED = auto()
    DEGRADED = auto()
    NEW = auto()
    HEALTHY = auto()
    PAUSED = auto()


class Diagnosis(NamedTuple):
    health: ShopHealth
    cause: str | None = None
    advice: str | None = None


def tells_of_its_shop(state: str) -> bool:
    """Whether a run that ended so counts among the recent ones."""
    return state != RunState.CANCELLED


def with_yield(yields: Sequence[float], latest: float) -> list[float]:
    """Those of the recent runs, and then the latest."""
    return [*yields[-RECENT_RUNS:], latest]


def yield_ratio(yields: Sequence[float]) -> float | None:
    """The latest against the usual. None for a shop too new or too small to tell."""
    usual = _usual(yields)
    return yields[-1] / usual if usual >= MIN_USUAL_YIELD else None


def is_running(seed: Document, last: Document | None) -> bool:
    return seed["last_run_id"] not in (None, last and last["ended"])


def health_of(seed: Document, last: Document | None, now: datetime) -> Diagnosis:
    if seed["state"] == "paused":
        return Diagnosis(ShopHealth.PAUSED)
    due, run, yields = seed["next_run_at"], last and last["run"], last["products"] if last else []
    if seed.get("hold"):
        return Diagnosis(ShopHealth.DEGRADED, seed["hold"], _WHILE_HELD)
    if run and run["state"] in (RunState.BLOCKED, RunState.FAILED):
        return Diagnosis(ShopHealth.FAILING, run["reason"], advice_of(run))
    if due and not is_running(seed, last) and (now - datetime.fromisoformat(due)).total_seconds() > LATE_SECONDS:
        return Diagnosis(ShopHealth.DEGRADED, "a run is overdue, and has not started", _WHEN_OVERDUE)
    if not run:
        return Diagnosis(ShopHealth.NEW)
    if not yields[-1]:
        return Diagnosis(ShopHealth.FAILING, run["reason"], advice_of(run))
    if (ratio := yield_ratio(yields)) is not None and ratio < LOW_YIELD_RATIO:
        shortfall = f"{yields[-1]} products, against a usual {_usual(yields):.0f}"
        cause = "; ".join(filter(None, (shortfall, run["reason"])))
        return Diagnosis(ShopHealth.DEGRADED, cause, advice_of(run) or _WHEN_FEWER)
    # Nearly every shop has filters that get capped, and pages give all that a feed would.
    if run["state"] == RunState.PARTIAL or set(run["causes"]) - {"capped", "feed_unused"}:
        return Diagnosis(ShopHealth.DEGRADED, run["reason"], advice_of(run))
    return Diagnosis(ShopHealth.HEALTHY)


def _usual(yields: Sequence[float]) -> float:
    return median(yields[:-1]) if len(yields) > 1 else 0
