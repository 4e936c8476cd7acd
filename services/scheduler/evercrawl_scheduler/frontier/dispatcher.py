"""Sends requests to the fetchers: it fills each host's window from the runs that share the host."""

import math
from collections.abc import Callable

from evercrawl_core.contracts.records.requests import Withdrawal
from evercrawl_core.contracts.topics import Topic
from evercrawl_scheduler.discovery.kept_pages import basis_of
from evercrawl_scheduler.frontier.budgets import deadline, is_paused, pages_left
from evercrawl_scheduler.frontier.host_pace import HostPace
from evercrawl_scheduler.frontier.leases import FETCHABLE_SHARE, lease_seconds
from evercrawl_scheduler.frontier.queue_order import next_urls
from evercrawl_scheduler.frontier.requests import priority_of, request_for
from evercrawl_scheduler.frontier.url_lifecycle import UrlLifecycle
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import RunRow, UrlRow

MAX_RELEASES = 5000  # in one transaction


class Dispatcher:
    def __init__(
        self, state: PartitionState, lifecycle: UrlLifecycle, pace: HostPace, live_rate: Callable[[str], float | None]
    ) -> None:
        self._state = state
        self._lifecycle = lifecycle
        self._pace = pace
        self._live_rate = live_rate
        self._last_rates: dict[tuple[str, str], float | None] = {}  # by run and host: the rate, or None for a halt
        self.slack = math.inf  # the fewest seconds of work that any host of the last turn has out

    def fill_windows(self, sharing: dict[str, list[RunRow]], now: float) -> list[RunRow]:
        """For some hosts, each with all of its runs. Returns the runs that a full transaction may have cut short."""
        allowance, self.slack, unserved = MAX_RELEASES, math.inf, []
        # The emptiest first, so that a full transaction starves no host.
        for host in sorted(sharing, key=lambda host: _released(host, sharing[host])):
            allowance -= self._fill(host, sharing[host], allowance, now)
            if allowance <= 0:
                unserved += sharing[host]
        return unserved

    def forget(self, run: RunRow) -> None:
        self._pace.note_idle(run.lanes)
        for host in run.lanes:
            self._last_rates.pop((run.run_id, host), None)

    def _fill(self, host: str, runs: list[RunRow], allowance: int, now: float) -> int:
        going = [run for run in runs if run.stop_reason is None and not is_paused(self._state.seeds_of(run))]
        rates = [row.seed.rate for run in going for row in self._state.seeds_of(run)]
        wanted = self._live_rate(host) or min(rates, default=0)
        for run in runs:
            self._withdraw_on_a_change(run, host, wanted if any(run is one for one in going) else None)
        if not going:
            return 0
        rate = self._pace.rate(host, wanted)
        window, released = self._pace.window(host, rate, now), 0
        if window:
            self.slack = min(self.slack, _released(host, runs) / rate)
        wanting = [run for run in going if run.lanes[host].queued or run.lanes[host].retrying]
        if not wanting:
            return 0
        options = {run.run_id: self._state.options_of(run) for run in runs}
        is_rendered = any(options[run.run_id].render for run in going)
        if not self._pace.may_route(host, is_rendered, is_idle=not _released(host, runs)):
            return 0
        topic = Topic.RENDER_REQUESTS if is_rendered else Topic.REQUESTS
        for priority in sorted({priority_of(options[run.run_id]) for run in wanting}, reverse=True):
            # Requests of lower priority do not count against the window, since the fetcher serves these first.
            ahead = [run for run in runs if priority_of(options[run.run_id]) >= priority]
            room = min(window - _released(host, ahead), allowance - released)
            peers = [run for run in wanting if priority_of(options[run.run_id]) == priority]
            # The run with the least out goes first, and of two such the one that has had less so far.
            peers.sort(key=lambda run: (run.lanes[host].released, sum(run.counts.values())))
            for position, run in enumerate(peers):
                share = -(-room // (len(peers) - position))
                for row in self._next_urls(run, host, share, now) if share > 0 else ():
                    self._release(topic, run, row, rate, lease_seconds(row.reissues, window / rate), now)
                    room, released = room - 1, released + 1
        return released

    def _withdraw_on_a_change(self, run: RunRow, host: str, rate: float | None) -> None:
        """Calls requests back after a pause, a cancel or a new rate, which would otherwise take minutes to act."""
        has_changed = self._last_rates.get((run.run_id, host), rate or 0) != rate
        self._last_rates[run.run_id, host] = rate
        if has_changed and run.lanes[host].released:
            is_rendered = host in self._state.hosts and self._state.hosts[host].is_rendered
            self._state.emit(Topic.RENDER_REQUESTS if is_rendered else Topic.REQUESTS, Withdrawal(run.site, run.run_id))

    def _next_urls(self, run: RunRow, host: str, count: int, now: float) -> list[UrlRow]:
        """Retries go last: by then, a passing outage is over."""
        lane = run.lanes[host]
        fresh = int(min(count, lane.queued, pages_left(run, self._state.seeds_of(run))))
        rows = next_urls(self._state, run, host, fresh) if fresh > 0 else []
        if lane.retrying and len(rows) < count:
            rows += self._state.tables.due_retries(run.run_id, host, now, count - len(rows))
        return rows

    def _release(self, topic: Topic, run: RunRow, row: UrlRow, rate: float, lease: float, now: float) -> None:
        if row.basis != (basis := basis_of(self._state, run, row.url)):
            row.basis, row.stored, row.kept_reading = basis, None, ""
        row.is_summary = False
        ticket = self._lifecycle.release(run, row, now + lease)
        drop_after = min(now + lease * FETCHABLE_SHARE, deadline(run, self._state.seeds_of(run)))
        by_its_clock = self._state.clock.to_wall(drop_after) + self._pace.fetchers_lead(row.host)
        self._state.emit(topic, request_for(self._state, ticket, run, row, rate, by_its_clock))


def _released(host: str, runs: list[RunRow]) -> int:
    return sum(run.lanes[host].released for run in runs)
