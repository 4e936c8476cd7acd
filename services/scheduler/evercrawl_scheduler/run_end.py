"""When a run is over, and what it may claim."""

from evercrawl_core.outcomes import HARMLESS, PAGES, REFUSALS, Outcome
from evercrawl_core.records import RunState
from evercrawl_scheduler.backlog import SEED_EXAMPLE
from evercrawl_scheduler.budgets import deadline, page_budget, pages_left, time_budget
from evercrawl_scheduler.rows import RunRow, SeedRow, UrlState

STOP_SECONDS = 60.0  # how long a stopped run waits for what is still out
_OUT = (UrlState.RELEASED, UrlState.UNJUDGED)
_WAITING = (UrlState.QUEUED, UrlState.RETRYING)


def stop(run: RunRow, reason: str, now: float) -> None:
    if run.stop_reason is None:
        run.stop_reason, run.stop_by = reason, now + STOP_SECONDS


def cancel(run: RunRow, reason: str, now: float) -> None:
    stop(run, reason, now)
    run.cancelled, run.stop_reason = True, reason


def spent_budget(run: RunRow, seeds: list[SeedRow], now: float) -> str | None:
    if now >= deadline(run, seeds):
        return f"its time budget of {time_budget(seeds):g} s is spent"
    if run.total(UrlState.QUEUED) and not run.total(UrlState.RETRYING, *_OUT) and pages_left(run, seeds) <= 0:
        return f"its budget of {page_budget(seeds):.0f} pages is spent"
    return None


def is_over(run: RunRow, now: float, *, caught_up: bool) -> bool:
    if run.stop_by is None:
        return not run.recalls and not run.total(*_WAITING, *_OUT)
    return not run.total(*_OUT) or (caught_up and now >= run.stop_by)


def conclude(run: RunRow) -> tuple[RunState, str | None]:
    """Gives each unfinished URL its outcome, and the run its final state and the reason for it."""
    unfinished = {
        Outcome.SKIPPED: run.total(*_WAITING, UrlState.RELEASED),
        Outcome.UNJUDGED: run.total(UrlState.UNJUDGED),
    }
    run.counts |= {outcome.value: count for outcome, count in unfinished.items() if count}
    run.lanes.clear()
    if run.cancelled:
        return RunState.CANCELLED, run.stop_reason
    causes = _shortfalls(run)
    if not any(run.counts.get(outcome) for outcome in (*PAGES, Outcome.UNJUDGED)) and run.examples:
        refused = any(run.counts.get(outcome) for outcome in REFUSALS)
        return RunState.BLOCKED if refused else RunState.FAILED, "; ".join(causes)
    if causes:
        return RunState.PARTIAL, "; ".join([*causes, *_warnings(run)])
    return RunState.COMPLETE, "; ".join(_warnings(run)) or None


def _warnings(run: RunRow) -> list[str]:
    if not run.counts.get(Outcome.PRODUCT):
        return [] if run.stop_reason else ["no page held a product"]
    return [
        f"the rule for {field} found nothing on {misses} of {misses + run.rule_matches.get(field, 0)} product pages"
        for field, misses in sorted(run.rule_misses.items())
        if field != "regular_price"  # most products have none
    ]


def _shortfalls(run: RunRow) -> list[str]:
    causes = []
    if run.stop_reason and (run.recalls or run.counts.keys() & {Outcome.SKIPPED, Outcome.UNJUDGED}):
        causes.append(run.stop_reason)
    if SEED_EXAMPLE in run.examples:
        causes.append(f"the seed gave no page: {run.examples[SEED_EXAMPLE]}")
        if sum(run.counts.values()) == 1:
            return causes
    for outcome, count in sorted(run.counts.items(), key=lambda item: -item[1]):
        if outcome not in HARMLESS and outcome in run.examples:
            causes.append(f"{count} {outcome}, such as {run.examples[outcome]}")
    if cut := run.dropped_links.get("over_limit"):
        causes.append(f"{cut} links were cut from pages that had too many")
    return causes
