"""Says why a run has to wait for one of its hosts, and until when."""

from datetime import UTC, datetime

from evercrawl_scheduler.frontier.budgets import is_paused
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import HostRow, RunRow

MANY_STRIKES = 4  # many shops throttle or fail for a moment


def hold_of(state: PartitionState, run: RunRow) -> str | None:
    held = (row for row in _hosts(state, run) if row.hold_until > state.clock.now)
    return next((_in_words(state, row) for row in held), None)


def lasting_hold_of(state: PartitionState, run: RunRow) -> str | None:
    """It stands until the host has answered again, and so does not flicker between two holds."""
    if is_paused(state.seeds_of(run)):
        return None
    held = (row for row in _hosts(state, run) if row.strikes >= MANY_STRIKES or row.has_asked_to_wait)
    return next((_in_words(state, row) for row in held), None)


def _hosts(state: PartitionState, run: RunRow) -> list[HostRow]:
    return [row for host in run.lanes if (row := state.hosts.get(host))]


def _in_words(state: PartitionState, row: HostRow) -> str:
    until = f"{datetime.fromtimestamp(state.clock.to_wall(row.hold_until), UTC):%Y-%m-%d %H:%M:%S} UTC"
    if row.has_asked_to_wait:
        return f"{row.host} is busy or limits its visitors, and has asked evercrawl to wait until {until}"
    return f"{row.host} refuses requests or does not answer, and is left alone until {until}"
