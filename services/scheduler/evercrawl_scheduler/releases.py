"""Which URLs go next: each host's window is filled from the runs that share it."""

from collections.abc import Callable

from evercrawl_core.records import Hints, Request
from evercrawl_core.topics import Topic
from evercrawl_scheduler.backlog import Backlog
from evercrawl_scheduler.budgets import deadline, is_paused, pages_left
from evercrawl_scheduler.host_pace import HostPace
from evercrawl_scheduler.leases import FETCHABLE_SHARE, lease_seconds
from evercrawl_scheduler.rows import Priority, RunRow, UrlRow
from evercrawl_scheduler.state import State

MAX_RELEASES = 5000  # in one transaction


class Releases:
    def __init__(
        self, state: State, backlog: Backlog, pace: HostPace, live_rate: Callable[[str], float | None]
    ) -> None:
        self._state = state
        self._backlog = backlog
        self._pace = pace
        self._live_rate = live_rate

    def fill_windows(self, runs: list[RunRow], now: float) -> None:
        sharing: dict[str, list[RunRow]] = {}
        for run in runs:
            for host in run.lanes:
                sharing.setdefault(host, []).append(run)
        allowance = MAX_RELEASES
        # The emptiest first, so that a full transaction starves no host.
        for host in sorted(sharing, key=lambda host: _released(host, sharing[host])):
            allowance -= self._fill(host, sharing[host], allowance, now)
        self._pace.forget_all_but(set(sharing), now)

    def _fill(self, host: str, runs: list[RunRow], allowance: int, now: float) -> int:
        going = [run for run in runs if run.stop_reason is None and not is_paused(self._state.seeds_of(run))]
        wanting = [run for run in going if run.lanes[host].queued or run.lanes[host].retrying]
        if not wanting:
            return 0
        lowest = min(row.seed.rate for run in going for row in self._state.seeds_of(run))
        rate = self._pace.rate(host, self._live_rate(host) or lowest)
        window = self._pace.window(host, rate, now)
        room, released = min(window - _released(host, runs), allowance), 0
        # The run with the least out goes first, and of two such the one that has had less so far.
        wanting.sort(key=lambda run: (run.lanes[host].released, sum(run.counts.values())))
        for position, run in enumerate(wanting):
            if released >= room:
                break
            share = -(-(room - released) // (len(wanting) - position))
            for row in self._next_urls(run, host, share, now):
                self._release(run, row, rate, lease_seconds(row.reissues, window / rate), now)
                released += 1
        return released

    def _next_urls(self, run: RunRow, host: str, count: int, now: float) -> list[UrlRow]:
        """Retries go last: by then, a passing outage is over."""
        tables, lane = self._state.tables, run.lanes[host]
        fresh = int(min(count, lane.queued, pages_left(run, self._state.seeds_of(run))))
        rows = tables.queued(run.run_id, host, fresh) if fresh > 0 else []
        if lane.retrying and len(rows) < count:
            rows += tables.due_retries(run.run_id, host, now, count - len(rows))
        return rows

    def _release(self, run: RunRow, row: UrlRow, rate: float, lease: float, now: float) -> None:
        ticket = self._backlog.release(run, row, now + lease)
        seeds = self._state.seeds_of(run)
        drop_after = min(now + lease * FETCHABLE_SHARE, deadline(run, seeds))
        scope = run.scope if row.host in run.scope else [*run.scope, row.host]
        request = Request(
            ticket, row.url, list(scope), row.priority == Priority.SEED, rate, drop_after, Hints.of(seeds[0].seed)
        )
        self._state.emit(Topic.REQUESTS, request)


def _released(host: str, runs: list[RunRow]) -> int:
    return sum(run.lanes[host].released for run in runs)
