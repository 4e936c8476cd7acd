"""Chooses the runs that a turn looks at, so that a turn costs what has happened, and not what is open.

A run is looked at when one of its rows has changed, and when a moment that it waits for has come.
"""

import math
from collections.abc import Callable, Iterator

from evercrawl_scheduler.frontier.budgets import deadline, time_budget
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.ranked_keys import RankedKeys
from evercrawl_scheduler.state.rows import FeedStage, RunRow, UrlState

# Nothing announces a new live rate. So each turn also looks at a few of the runs, one after the other.
ROUND_RUNS = 20


class Agenda:
    def __init__(self, state: PartitionState, is_wanted: Callable[[str], bool]) -> None:
        self._state = state
        self._is_wanted = is_wanted
        self._alarms = RankedKeys[str, float]()
        self._round: list[str] = []
        self._turn: dict[str, RunRow] = {}
        self._changed: dict[str, None] = {}  # within this turn
        self._waiting: dict[str, int] = {}  # by run
        self.waiting = 0  # URLs, in all runs

    def open_turn(self, now: float) -> None:
        self._round = self._round or list(self._state.runs)
        self._add([*self._round[:ROUND_RUNS], *self._alarms.take(now), *self._state.take_changed_runs()])
        del self._round[:ROUND_RUNS]

    def runs(self) -> list[RunRow]:
        """Those of this turn, which grow as the turn changes others."""
        changed = self._state.take_changed_runs()
        self._changed |= changed
        self._add(list(changed))
        return list(self._turn.values())

    def close_turn(self, now: float) -> None:
        """A run that the turn has changed is looked at once more."""
        for run in self.runs():
            self._count_waiting(run.run_id, run.total(UrlState.QUEUED, UrlState.RETRYING))
            if run.run_id not in self._changed:
                self.look_by(run, min((one for one in self._moments(run, now) if one >= now), default=math.inf))
        self._state.changed_runs, self._changed, self._turn = self._changed, {}, {}

    def look_by(self, run: RunRow, moment: float) -> None:
        self._alarms.put_at_most(run.run_id, moment)

    def forget(self, run: RunRow) -> None:
        """For a run that ends. Its hosts have more room for their other runs."""
        self._count_waiting(run.run_id, 0)
        self._alarms.discard(run.run_id)
        self._turn.pop(run.run_id, None)
        del self._waiting[run.run_id]
        for host in run.lanes:
            others = self._state.runs_by_host[host]
            del others[run.run_id]
            self._state.changed_runs |= dict.fromkeys(others)
            if not others:
                del self._state.runs_by_host[host]

    def wanted_run(self, run_id: str) -> RunRow | None:
        run = self._state.runs.get(run_id)
        return run if run and any(map(self._is_wanted, run.seed_ids)) else None

    def runs_on(self, host: str) -> list[RunRow]:
        return list(filter(None, map(self.wanted_run, self._state.runs_by_host.get(host, ()))))

    def _add(self, run_ids: list[str]) -> None:
        for run_id in run_ids:
            if run_id not in self._turn and (run := self.wanted_run(run_id)):
                self._turn[run_id] = run

    def _count_waiting(self, run_id: str, count: int) -> None:
        self.waiting += count - self._waiting.get(run_id, 0)
        self._waiting[run_id] = count

    def _moments(self, run: RunRow, now: float) -> Iterator[float]:
        """At which time alone changes what the run may do."""
        seeds = self._state.seeds_of(run)
        yield deadline(run, seeds) if run.stop_by is None else run.stop_by
        if run.feed and run.feed.stage == FeedStage.READING and run.stop_by is None:
            yield run.joined_at + time_budget(seeds) / 2
        for host, lane in run.lanes.items():
            if row := self._state.hosts.get(host):
                yield row.hold_until
            if lane.retrying and (due := self._state.tables.next_retry(run.run_id, host, now)):
                yield due
