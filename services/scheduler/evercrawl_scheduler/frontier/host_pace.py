"""Each host's window (how many requests may be in flight), and the back-off when it throttles or fails."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import filterfalse

from evercrawl_core.contracts.outcomes import FREE, HOST_ERRORS, HOST_SETBACKS, Outcome
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.ranked_keys import RankedKeys
from evercrawl_scheduler.state.rows import HostRow
from evercrawl_scheduler.state.steady_clock import TOLERANCE_SECONDS

WINDOW_SECONDS = 10.0  # of work in flight, so that a fetcher never waits for the scheduler
FIRST_WINDOW = 8  # it grows with each answer, so that a slow host piles up no requests
MAX_WINDOW = 2000
# A refusal or a silence is a strike, and holds the host back for 1 s, doubling with each strike in a row.
MAX_OWN_HOLD = 60.0  # only the host's Retry-After holds it for longer
CHALLENGE_HOLD = 1.0  # it does not double, since a challenge may guard only some pages
LONG_WAIT_SECONDS = 10  # a shorter Retry-After is a hiccup, and says nothing of the shop's health
MAX_STRIKES = 15  # about ten minutes of holds; then the host's runs end
THROTTLE_SLOWDOWN, MAX_SLOWDOWN = 2, 64.0  # a 429 or a challenge says that the rate is too high
# An error may have other causes than load, so it slows the host less.
ERROR_SLOWDOWN, MAX_ERROR_SLOWDOWN = 1.25, 8.0
MAX_ERRORS = 20  # in a row; then each one more is a strike
RECOVERY = 0.97  # an answer's effect on the slow-down: 23 of them undo one doubling
_NO_ANSWER = FREE | HOST_ERRORS | {Outcome.NOT_NOW}


class HostPace:
    def __init__(self, state: PartitionState) -> None:
        self._state = state
        # Completions of about the last ten seconds, and when they were counted. A new owner measures anew.
        self._completions: dict[str, tuple[float, float]] = {}
        self._leads: dict[str, float] = {}
        self._idle = RankedKeys[str, float]()
        self.note_idle(state.hosts)

    def fetchers_lead(self, host: str) -> float:
        """Seconds by which its fetcher's clock is ahead. Deadlines allow for it, or all would seem past."""
        return self._leads.get(host, 0.0)

    def rate(self, host: str, wanted: float) -> float:
        row = self._state.hosts.get(host)
        return wanted / row.slowdown if row else wanted

    def window(self, host: str, rate: float, now: float) -> int:
        row = self._state.hosts.get(host)
        if row and now < row.hold_until:
            return 0
        if row and row.strikes:
            return 1  # one request finds out whether the host is back
        return int(min(FIRST_WINDOW + self._recent(host, now), max(rate * WINDOW_SECONDS, 2), MAX_WINDOW))

    def has_given_up_on(self, host: str) -> bool:
        return host in self._state.hosts and self._state.hosts[host].strikes >= MAX_STRIKES

    def may_route(self, host: str, is_rendered: bool, *, is_idle: bool) -> bool:
        """A host moves between the fetchers and the renderers only with nothing out, so that it has one at a time."""
        row = self._state.hosts.get(host) or HostRow(host)
        if row.is_rendered != is_rendered and is_idle:
            row.is_rendered = is_rendered
            self._state.hosts[host] = row
            self._state.save(row)
        return row.is_rendered == is_rendered

    def learn(self, host: str, report: Report, now: float, *, is_first_attempt: bool) -> None:
        if report.fetched_at:
            lead = report.fetched_at - self._state.clock.wall
            self._leads[host] = lead if lead > TOLERANCE_SECONDS else 0.0
        old = self._state.hosts.get(host) or HostRow(host)
        row, is_held = replace(old), now < old.hold_until
        # A page that fails again and again says nothing new of its host.
        if report.outcome in HOST_ERRORS and is_first_attempt:
            row.errors += 1
            row.slowdown = max(row.slowdown, min(row.slowdown * ERROR_SLOWDOWN, MAX_ERROR_SLOWDOWN))
        is_failing = report.outcome in HOST_ERRORS and row.errors >= MAX_ERRORS
        if report.outcome in HOST_SETBACKS or report.is_challenge or is_failing:
            if now >= row.hold_until or not row.strikes:  # the requests that were out together count once
                hold = CHALLENGE_HOLD if report.is_challenge else min(2.0**row.strikes, MAX_OWN_HOLD)
                row.hold_until = max(row.hold_until, now + hold)
                row.strikes, row.has_asked_to_wait = row.strikes + 1, row.has_asked_to_wait and is_held
                if report.outcome == Outcome.THROTTLED or report.is_challenge:
                    row.slowdown = min(row.slowdown * THROTTLE_SLOWDOWN, MAX_SLOWDOWN)
        elif report.outcome not in _NO_ANSWER and now >= row.hold_until:
            row.strikes, row.errors, row.has_asked_to_wait = 0, 0, False
            row.slowdown = max(row.slowdown * RECOVERY, 1.0)
        if report.outcome != Outcome.NOT_NOW:
            self._completions[host] = (self._recent(host, now) + 1, now)
        if report.retry_after:
            row.hold_until = max(row.hold_until, now + report.retry_after)
            row.has_asked_to_wait |= report.retry_after >= LONG_WAIT_SECONDS
        if row != old:
            self._state.hosts[host] = row
            self._state.save(row)

    def note_idle(self, hosts: Iterable[str]) -> None:
        """They may have no run any more."""
        for host in hosts:
            self._idle.put(host, -math.inf)

    def forget_the_idle(self, is_busy: Callable[[str], object], now: float) -> None:
        """A hold outlasts its runs."""
        for host in filterfalse(is_busy, self._idle.take(now)):
            self._completions.pop(host, None)
            self._leads.pop(host, None)
            if (row := self._state.hosts.get(host)) is None:
                continue
            if row.hold_until <= now:
                self._state.delete(self._state.hosts.pop(host))
                continue
            self._idle.put(host, row.hold_until)
            if row.strikes:
                row.strikes = row.errors = 0  # the next run gets its own chances
                self._state.save(row)

    def _recent(self, host: str, now: float) -> float:
        count, counted_at = self._completions.get(host, (0.0, now))
        return count * math.exp(min(counted_at - now, 0) / WINDOW_SECONDS)
