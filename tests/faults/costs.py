"""What each fault cost: how long the crawl stalled, and which pages were fetched again."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise

from faults.shops import RATE

# What a fetcher may have fetched and not committed: four seconds' worth of open requests, and a slow commit.
MAX_REFETCHED = 8 * RATE


@dataclass(order=True)
class Gap:
    seconds: float
    start: float
    site: str

    def __str__(self):
        return f"{self.seconds:.1f} s at {self.site} from {datetime.fromtimestamp(self.start, UTC):%H:%M:%S}"


@dataclass
class Cost:
    refetched: int = 0
    fetching_stalls: list = field(default_factory=list)
    storing_stalls: list = field(default_factory=list)


def stalls_of(rig, event):
    """The longest gaps in fetching and in storing, at any steady shop."""
    fetching = max(longest_gap(shop.site, [hit.time for hit in shop.hits], event) for shop in rig.shops.steady)
    return fetching, max(longest_gap(site, times, event) for site, times in rig.stored_at.items())


def check_cost(found, event, rig, leeway):
    cost, name = found.costs[event.kind], f"{event.kind} ({event.target})"
    found.problems += [f"{name}: {problem}" for problem in event.problems]
    fetching, storing = stalls_of(rig, event)
    cost.fetching_stalls.append(fetching.seconds)
    cost.storing_stalls.append(storing.seconds)
    if any(
        bound and gap.seconds > bound * leeway for gap, bound in zip((fetching, storing), event.bounds, strict=True)
    ):
        found.problems.append(f"{name} stalled fetching for {fetching}, and storing for {storing}")
    for shop in rig.shops.steady:
        again = sum(to_blame(rig, *times) is event for times in repeats(shop))
        cost.refetched += again
        if again > MAX_REFETCHED * event.disturbs_fetchers:
            found.problems.append(f"{name} had {again} pages of {shop.site} fetched again")


def repeats(shop):
    """When a page was fetched, and when again."""
    seen = {}
    for hit in shop.hits:
        if hit.path in seen and hit.path != "/robots.txt":
            yield seen[hit.path], hit.time
        seen[hit.path] = hit.time


def to_blame(rig, first, again):
    """A killed fetcher's page may have its turn only when the next fault has begun. No repeat goes uncounted."""
    begun = [event for event in rig.events if event.start <= again] or rig.events[:1]
    return next((event for event in begun if event.disturbs_fetchers and first <= event.end), begun[-1])


def longest_gap(site, times, event):
    pairs = ((earlier, later) for earlier, later in pairwise(times) if event.start < later <= event.end)
    return max((Gap(later - earlier, earlier, site) for earlier, later in pairs), default=Gap(0.0, event.start, site))
