"""What a run's seeds allow it. These follow the seeds as they are now, so a change reaches an open run."""

import math

from evercrawl_core.contracts.outcomes import FREE
from evercrawl_core.contracts.records.status import SeedState
from evercrawl_scheduler.state.rows import RunRow, SeedRow, UrlState


def page_budget(seeds: list[SeedRow]) -> float:
    """A seed that joins a run brings its own budget."""
    return sum(row.seed.max_pages or math.inf for row in seeds)


def pages_left(run: RunRow, seeds: list[SeedRow]) -> float:
    finished = sum(count for outcome, count in run.counts.items() if outcome not in FREE)
    finished -= run.feed.published if run.feed else 0
    return page_budget(seeds) - finished - run.total(UrlState.RETRYING, UrlState.RELEASED, UrlState.UNJUDGED)


def time_budget(seeds: list[SeedRow]) -> float:
    return max(row.seed.max_seconds or math.inf for row in seeds)


def affordable_pages(seeds: list[SeedRow]) -> float:
    """About how many both budgets allow."""
    return min(page_budget(seeds), time_budget(seeds) * max(row.seed.rate for row in seeds))


def deadline(run: RunRow, seeds: list[SeedRow]) -> float:
    return run.joined_at + time_budget(seeds)


def is_paused(seeds: list[SeedRow]) -> bool:
    return all(row.state != SeedState.ACTIVE for row in seeds)
