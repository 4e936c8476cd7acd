"""How a seed's shop is doing, and why, from its last runs."""

from datetime import datetime, timedelta
from enum import StrEnum, auto
from statistics import median

from evercrawl_core.contracts.records.status import RunState
from evercrawl_store.documents import Document

LATE = timedelta(minutes=15)
MIN_USUAL_PRODUCTS = 10
LOW_YIELD = 0.5


class ShopHealth(StrEnum):
    """The worst first."""

    FAILING = auto()
    REJECTED = auto()
    DEGRADED = auto()
    NEW = auto()
    HEALTHY = auto()
    PAUSED = auto()


def is_running(seed: Document, last: Document | None) -> bool:
    return seed["last_run_id"] not in (None, last and last["ended"])


def health_of(seed: Document, last: Document | None, now: datetime) -> tuple[ShopHealth, str | None]:
    if seed["state"] == "paused":
        return ShopHealth.PAUSED, None
    due, run = seed["next_run_at"], last and last["run"]
    if run and run["state"] in (RunState.BLOCKED, RunState.FAILED):
        return ShopHealth.FAILING, run["reason"]
    if due and not is_running(seed, last) and now - datetime.fromisoformat(due) > LATE:
        return ShopHealth.DEGRADED, "a run is overdue, and has not started"
    if not last or not run:
        return ShopHealth.NEW, None
    *earlier, products = last["products"]
    if not products:
        return ShopHealth.FAILING, run["reason"]
    usual = median(earlier) if earlier else 0
    if usual >= MIN_USUAL_PRODUCTS and products < LOW_YIELD * usual:
        return ShopHealth.DEGRADED, "; ".join(
            filter(None, (f"{products} products, against a usual {usual:.0f}", run["reason"]))
        )
    # Nearly every shop has filters that get capped.
    if run["state"] == RunState.PARTIAL or set(run["causes"]) - {"capped"}:
        return ShopHealth.DEGRADED, run["reason"]
    return ShopHealth.HEALTHY, None
