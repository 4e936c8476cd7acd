"""Applies orders to the seeds, and plans each seed's next run by the wall clock."""

import math
from datetime import UTC, datetime

from evercrawl_core.contracts.records.frontier import SealedSecrets, SeedOrder
from evercrawl_core.contracts.records.seeds import Action, Seed
from evercrawl_core.contracts.records.status import SeedState, SeedStatus
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.seeds.cron import next_tick
from evercrawl_core.seeds.request_options import fingerprint_of, without_labels
from evercrawl_core.seeds.sealing import as_listed
from evercrawl_core.seeds.validation import seed_id_of
from evercrawl_core.web.urls import digest, url_key
from evercrawl_scheduler.runs.end import cancel
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import SeedRow


def due_since(row: SeedRow) -> float | None:
    """However many ticks have passed since then, one run serves them all."""
    moments = [moment for moment in (row.requested_at, row.next_tick) if moment is not None]
    return min(moments) if moments and row.state == SeedState.ACTIVE else None


class SeedRegistry:
    def __init__(self, state: PartitionState) -> None:
        self._state = state
        self._by_id = {row.seed_id: row for row in state.seeds.values() if row.state != SeedState.REMOVED}

    def find(self, seed_id: str) -> SeedRow | None:
        return self._by_id.get(seed_id)

    def due_or_running(self, now: float) -> list[str]:
        active = (row for row in self._by_id.values() if row.state == SeedState.ACTIVE)
        return [row.seed_id for row in active if self._state.run_of(row) or (due_since(row) or math.inf) <= now]

    def apply(self, order: SeedOrder, now: float) -> None:
        # Orders arrive in sequence, so a lower one is a replay. This is also what keeps a removed seed removed.
        if order.sequence <= self._state.inbox.sequence:
            return
        self._state.inbox.sequence = order.sequence
        self._state.save(self._state.inbox)
        row = earlier = self._by_id.get(order.seed_id)
        if row and order.seed and url_key(order.seed.url) != url_key(row.seed.url):
            self._remove(row)
            row = None
        if order.action == Action.PUT and order.seed:
            markets = self._state.sites.markets_for(order.site, order.seed, order.sealed, earlier)
            if row is None:
                row = self._add(order, order.seed, now)
            elif _crawl_of(row.seed, row.sealed) != _crawl_of(order.seed, order.sealed):
                self._replan(row, order.seed, now)
            row.seed, row.sealed, row.markets, row.applied = order.seed, order.sealed, markets, order.sequence
            self._state.sites.note(row)
            self._publish(row)
        elif row:
            self._command(row, order.action, now)

    def note_run(self, row: SeedRow, run_id: str, now: float) -> None:
        row.requested_at, row.last_run_id = None, run_id
        row.runs += 1
        if row.next_tick is not None and row.next_tick <= now:
            row.next_tick = _tick_after(row.seed, now)
        self._publish(row)

    def reschedule_after_clock_jump(self, now: float) -> None:
        """After the clock has jumped back, planned runs would otherwise wait until it has caught up."""
        for row in self._by_id.values():
            if row.next_tick is not None:
                row.next_tick = min(row.next_tick, _tick_after(row.seed, now) or math.inf)
            if row.requested_at is not None:
                row.requested_at = min(row.requested_at, now + _delay(row.seed))
            self._publish(row)

    def _add(self, order: SeedOrder, seed: Seed, now: float) -> SeedRow:
        row = SeedRow(order.sequence, order.seed_id, order.site, seed, SeedState.ACTIVE)
        row.requested_at = now + _delay(seed)
        row.next_tick = _tick_after(seed, row.requested_at)
        self._state.seeds[row.seed_number] = self._by_id[row.seed_id] = row
        return row

    def _replan(self, row: SeedRow, seed: Seed, now: float) -> None:
        if (seed.scheduler, seed.timezone, seed.spread) != (row.seed.scheduler, row.seed.timezone, row.seed.spread):
            row.next_tick = _tick_after(seed, now)
        elif seed.scheduler is None and self._state.run_of(row) is None:
            row.requested_at = now  # or the change would never take effect

    def _command(self, row: SeedRow, action: Action, now: float) -> None:
        match action:
            case Action.PAUSE:
                row.state = SeedState.PAUSED
            case Action.RESUME:
                row.state = SeedState.ACTIVE
            case Action.RUN:
                row.requested_at = min(row.requested_at or now, now)
            case Action.CANCEL:
                row.requested_at = None
                if run := self._state.run_of(row):
                    cancel(run, "cancelled", self._state.clock.now)
            case Action.REMOVE:
                self._remove(row)
                return
            case _:
                return
        if run := self._state.run_of(row):
            self._state.save(run)  # so that its status shows the pause
        self._publish(row)

    def _remove(self, row: SeedRow) -> None:
        del self._by_id[row.seed_id]
        row.state, row.sweep_from = SeedState.REMOVED, ""
        self._state.sites.note(row)
        run = self._state.run_of(row)
        if run and all(seed.state == SeedState.REMOVED for seed in self._state.seeds_of(run)):
            cancel(run, "its seed was removed", self._state.clock.now)
            self._state.save(run)
        self._publish(row)

    def _publish(self, row: SeedRow) -> None:
        due = due_since(row)
        self._state.save(row)
        status = SeedStatus(
            site=row.site,
            seed_id=row.seed_id,
            seed=as_listed(row.seed, row.sealed),
            state=row.state,
            next_run_at=None if due is None else datetime.fromtimestamp(due, UTC),
            last_run_id=row.last_run_id,
            version=self._state.next_version(),  # so that a seed outranks the removal of an earlier one with its id
            fingerprint=fingerprint_of(row.seed, row.sealed),
            market=row.market,
            applied=row.applied,
            start_url=row.start_url,
        )
        self._state.emit(Topic.STATUS, status)


def _crawl_of(seed: Seed, sealed: SealedSecrets | None) -> tuple[Seed, str | None]:
    """The same secrets under a new key are no change."""
    return without_labels(seed), sealed.fingerprint if sealed else None


def _tick_after(seed: Seed, now: float) -> float | None:
    tick = next_tick(seed.scheduler, seed.timezone, now - _delay(seed)) if seed.scheduler else None
    return None if tick is None else tick + _delay(seed)


def _delay(seed: Seed) -> int:
    """The same at each tick, so that a seed's runs stay evenly apart."""
    return int(digest(seed_id_of(seed)), 16) % int(seed.spread) if seed.spread >= 1 else 0
