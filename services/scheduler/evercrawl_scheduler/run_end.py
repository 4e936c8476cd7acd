"""When a run is over."""

from evercrawl_core.outcomes import Outcome
from evercrawl_scheduler.admission import note_capped
from evercrawl_scheduler.budgets import deadline, page_budget, pages_left, time_budget
from evercrawl_scheduler.rows import RunRow, SeedRow, ShapeRow, UrlState

STOP_SECONDS = 60.0  # how long a stopped run waits for what is still out
_OUT = (UrlState.RELEASED, UrlState.UNJUDGED)


def stop(run: RunRow, reason: str, now: float) -> None:
    if run.stop_reason is None:
        run.stop_reason, run.stop_by = reason, now + STOP_SECONDS


def cancel(run: RunRow, reason: str, now: float) -> None:
    stop(run, reason, now)
    run.cancelled, run.stop_reason = True, reason


def spent_budget(run: RunRow, seeds: list[SeedRow], parked: list[ShapeRow], now: float) -> str | None:
    if now >= deadline(run, seeds):
        return f"its time budget of {time_budget(seeds):g} s is spent"
    if pages_left(run, seeds) <= 0 and _waiting(run, parked) and not run.total(UrlState.RETRYING, *_OUT):
        return f"its budget of {page_budget(seeds):.0f} pages is spent"
    return None


def is_over(run: RunRow, parked: list[ShapeRow], now: float, *, caught_up: bool) -> bool:
    """With nothing out, no yield can come that would let a parked shape go on."""
    if run.stop_by is None:
        return not run.recalls and not run.total(*_OUT) and not _waiting(run, parked)
    return not run.total(*_OUT) or (caught_up and now >= run.stop_by)


def close_books(run: RunRow, parked: list[ShapeRow]) -> None:
    """Gives each unfinished URL its outcome."""
    for shape in parked:
        note_capped(run, shape.name, shape.queued)
    unfinished = {
        Outcome.CAPPED: sum(shape.queued for shape in parked),
        Outcome.SKIPPED: _waiting(run, parked) + run.total(UrlState.RELEASED),
        Outcome.UNJUDGED: run.total(UrlState.UNJUDGED),
    }
    run.counts |= {outcome.value: count for outcome, count in unfinished.items() if count}
    run.lanes.clear()


def _waiting(run: RunRow, parked: list[ShapeRow]) -> int:
    return run.total(UrlState.QUEUED, UrlState.RETRYING) - sum(shape.queued for shape in parked)
