"""Decides when a run stops and when it is over."""

from collections.abc import Collection

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_scheduler.discovery.traps import is_parked
from evercrawl_scheduler.frontier.admission import note_capped
from evercrawl_scheduler.frontier.budgets import deadline, page_budget, pages_left, time_budget
from evercrawl_scheduler.state.rows import RunRow, SeedRow, ShapeRow, UrlState

STOP_SECONDS = 60.0  # how long a stopped run waits for what is still out
_IN_FLIGHT = (UrlState.RELEASED, UrlState.UNJUDGED)


def stop(run: RunRow, reason: str, now: float) -> None:
    if run.stop_reason is None:
        run.stop_reason, run.stop_by = reason, now + STOP_SECONDS


def cancel(run: RunRow, reason: str, now: float) -> None:
    stop(run, reason, now)
    run.cancelled, run.stop_reason = True, reason


def spent_budget(run: RunRow, seeds: list[SeedRow], parked: list[ShapeRow], now: float) -> str | None:
    if now >= deadline(run, seeds):
        return f"its time budget of {time_budget(seeds):g} s is spent"
    if pages_left(run, seeds) <= 0 and _waiting(run, parked) and not run.total(UrlState.RETRYING, *_IN_FLIGHT):
        return f"its budget of {page_budget(seeds):.0f} pages is spent"
    return None


def is_over(run: RunRow, parked: list[ShapeRow], now: float, *, caught_up: bool) -> bool:
    """Parked shapes do not keep it open: with nothing in flight, no product can come that would resume them."""
    if run.stop_by is None:
        return (
            not run.recalls and run.rereading_from is None and not run.total(*_IN_FLIGHT) and not _waiting(run, parked)
        )
    return not run.total(*_IN_FLIGHT) or (caught_up and now >= run.stop_by)


def count_unfinished(run: RunRow, shapes: Collection[ShapeRow]) -> None:
    """Gives each unfinished URL its outcome."""
    parked = [shape for shape in shapes if is_parked(shape) and shape.queued + shape.left_out]
    for shape in parked:
        note_capped(run, shape.name, shape.queued + shape.left_out)
    if left_out := sum(shape.left_out for shape in shapes if not is_parked(shape)):
        run.stop_reason = run.stop_reason or f"{left_out} URLs were left out while its budget was too small for them"
    run.tallies["unretried"] = run.total(UrlState.RETRYING)
    unfinished = {
        Outcome.CAPPED: sum(shape.queued + shape.left_out for shape in parked),
        Outcome.SKIPPED: _waiting(run, parked) + run.total(UrlState.RELEASED) + left_out,
        Outcome.UNJUDGED: run.total(UrlState.UNJUDGED),
    }
    run.counts |= {outcome.value: count for outcome, count in unfinished.items() if count}
    run.lanes.clear()


def _waiting(run: RunRow, parked: list[ShapeRow]) -> int:
    return run.total(UrlState.QUEUED, UrlState.RETRYING) - sum(shape.queued for shape in parked)
