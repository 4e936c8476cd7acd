"""Applies orders to the seeds, and plans each seed's next run by the wall clock."""

import math
from collections.abc import Callable
from datetime import UTC, datetime

from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.frontier import SealedSecrets, SeedOrder
from evercrawl_core.contracts.records.seeds import (
    HALF_RESTORED,
    SECRETS_LOST,
    TYPED_SEED_PREFIX,
    Action,
    Seed,
    SeedPast,
)
from evercrawl_core.contracts.records.status import SeedReceipt, SeedState, SeedStatus
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.logs import log
from evercrawl_core.seeds.cron import next_tick
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_core.seeds.markets import exact_market, market_basis
from evercrawl_core.seeds.request_options import fingerprint_of, without_labels
from evercrawl_core.seeds.sealing import as_listed
from evercrawl_core.seeds.validation import InvalidSeedError, harmless_excerpt, seed_id_of
from evercrawl_core.web.urls import digest, url_key
from evercrawl_scheduler.discovery.page_roles import keep_as_product
from evercrawl_scheduler.frontier.budgets import is_paused
from evercrawl_scheduler.runs.end import cancel
from evercrawl_scheduler.seeds.kept_secrets import completed
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import RunRow, SeedRow

YOUNG_RUN_SECONDS = 5  # a `run` that finds its run so young is a double click, or a second tab


def due_since(row: SeedRow) -> float | None:
    """However many ticks have passed since then, one run serves them all."""
    moments = [moment for moment in (row.requested_at, row.next_tick) if moment is not None]
    return min(moments) if moments and row.state == SeedState.ACTIVE else None


class SeedRegistry:
    def __init__(self, state: PartitionState, keyring: Keyring | None) -> None:
        self._state = state
        self._keyring = keyring
        # One machine's `crawl` must then wait for another run of that seed.
        self.on_restart: Callable[[str], None] = lambda _seed_id: None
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
        row = self._by_id.get(order.seed_id)
        if order.past and order.seed:
            self._restore(order, order.seed, order.past, now)
        elif order.action == Action.PUT:
            try:
                self._put(completed(order, row, self._keyring) if order.keeps_secrets else order, row, now)
            except InvalidSeedError as error:
                self._reject(order, error)
        elif row:
            self._command(row, order, now)

    def part_ways(self, run: RunRow, now: float) -> None:
        """Ends a shared run that some of its seeds have left. Each starts afresh: at once, or when it is resumed.

        The run could not go on for the others, since links that the leavers' pages found first stay hidden from them.
        """
        seeds = self._state.seeds_of(run)
        leaver = next((row for row in seeds if row.state != SeedState.ACTIVE), None)
        if leaver and run.stop_reason is None and not is_paused(seeds):
            self._end_for(run, leaver, str(leaver.state), now)
            if leaver.state == SeedState.PAUSED:
                self._request(leaver, now)

    def note_hold(self, run: RunRow, hold: str | None) -> None:
        for row in self._state.seeds_of(run):
            if row.hold != hold and row.state != SeedState.REMOVED:
                row.hold = hold
                self._publish(row)

    def note_run(self, row: SeedRow, run_id: str, now: float) -> None:
        row.requested_at, row.last_run_id, row.started_at = None, run_id, self._state.clock.now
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

    def _put(self, order: SeedOrder, earlier: SeedRow | None, now: float) -> None:
        if (seed := order.seed) is None:
            return
        is_paused_here = earlier and earlier.state == SeedState.PAUSED and earlier.site == order.site
        row = earlier
        if row and url_key(seed.url) != url_key(row.seed.url):
            self._remove(row)
            row = None
        markets = self._state.sites.markets_for(order.site, seed, order.sealed, earlier)
        if row and row.hold == SECRETS_LOST and not order.keeps_secrets:
            row.hold = None
            if row.market and row.market == exact_market(seed, order.sealed):  # the very login that named its market
                markets[market_basis(seed, order.sealed)] = row.market
        if row is None:
            row = self._add(order, seed, now)
            row.state = SeedState.PAUSED if is_paused_here else SeedState.ACTIVE
        elif _crawl_of(row.seed, row.sealed) != _crawl_of(seed, order.sealed):
            self._replan(row, seed, now)
        # A URL that is crawled by hand may take its markets in turn.
        left = [row.market] if row is earlier and not row.seed_id.startswith(TYPED_SEED_PREFIX) else []
        row.seed, row.sealed, row.markets, row.applied = seed, order.sealed, markets, order.sequence
        self._state.sites.note(row)
        self._publish(row, *left)

    def _restore(self, order: SeedOrder, seed: Seed, past: SeedPast, now: float) -> None:
        """It runs only once it knows all its products, or a moved one could pass for new, and a lost one unnoticed."""
        self._state.next_version(past.version)
        if (row := self._by_id.get(order.seed_id)) is None:
            row = self._add(order, seed, now)
            row.state, row.hold, row.sealed, row.applied = SeedState.PAUSED, HALF_RESTORED, order.sealed, order.sequence
            row.last_run_id, row.runs, row.start_url = past.last_run_id, past.runs, past.start_url
            row.markets = dict(past.markets)
            self._state.sites.note(row)
            self._state.save(row)
        elif row.hold != HALF_RESTORED:
            return
        for url, depth in past.pages.items():
            page = keep_as_product(self._state, row, url)
            page.depth = depth
            self._state.save(page)
        if not past.has_more:
            row.state = SeedState.PAUSED if past.is_paused or past.lacks_secrets else SeedState.ACTIVE
            row.hold, row.next_tick = SECRETS_LOST if past.lacks_secrets else None, _tick_after(row.seed, now)
            due = past.due_at
            row.requested_at = max(due, now) if due is not None and due < (row.next_tick or math.inf) else None
            self._publish(row)

    def _reject(self, order: SeedOrder, error: InvalidSeedError) -> None:
        log.warning("seed rejected", seed=order.seed_id, reason=str(error))
        sent = harmless_excerpt(to_plain(order.seed))
        self._state.emit(Topic.STATUS, SeedReceipt("", order.seed_id, order.sequence, str(error), sent))

    def _add(self, order: SeedOrder, seed: Seed, now: float) -> SeedRow:
        row = SeedRow(order.sequence, order.seed_id, order.site, seed, SeedState.ACTIVE)
        row.requested_at = now + _delay(seed)
        row.next_tick = _tick_after(seed, row.requested_at)
        self._state.seeds[row.seed_number] = self._by_id[row.seed_id] = row
        return row

    def _replan(self, row: SeedRow, seed: Seed, now: float) -> None:
        row.started_at = None
        if (seed.scheduler, seed.timezone, seed.spread) != (row.seed.scheduler, row.seed.timezone, row.seed.spread):
            row.next_tick = _tick_after(seed, now)
        elif seed.scheduler is None and self._state.run_of(row) is None:
            row.requested_at = now  # or the change would never take effect

    def _command(self, row: SeedRow, order: SeedOrder, now: float) -> None:
        match order.action:
            case Action.PAUSE:
                row.state = SeedState.PAUSED
            case Action.RESUME:
                row.state, row.hold = SeedState.ACTIVE, None if row.hold in (SECRETS_LOST, HALF_RESTORED) else row.hold
            case Action.RUN if not self._is_served(row, order):
                row.requested_at = min(row.requested_at or now, now)
            case Action.CANCEL:
                row.requested_at = None
                self._cancel(row, now)
            case Action.REMOVE:
                self._remove(row)
                return
            case Action.EVICT if row.site != order.site:
                self._remove(row)
                return
            case _:
                return
        if run := self._state.run_of(row):
            self._state.save(run)  # so that its status shows the pause
        self._publish(row)

    def _is_served(self, row: SeedRow, order: SeedOrder) -> bool:
        """Whether the run that the order asks for has started already."""
        run = self._state.run_of(row)
        is_young = row.started_at is not None and self._state.clock.now - row.started_at < YOUNG_RUN_SECONDS
        return order.last_run_id not in (None, row.last_run_id) or bool(run and not run.stop_reason and is_young)

    def _cancel(self, row: SeedRow, now: float) -> None:
        if (run := self._state.run_of(row)) is None:
            return
        if all(other is row or other.state == SeedState.REMOVED for other in self._state.seeds_of(run)):
            cancel(run, "cancelled", self._state.clock.now)
        elif run.stop_reason is None:  # or it is about to end anyway, with a result that the others need
            self._end_for(run, row, "cancelled", now)

    def _end_for(self, run: RunRow, leaver: SeedRow, how: str, now: float) -> None:
        reason = f"the seed {leaver.seed_id} was {how}, so the others of this run start afresh"
        cancel(run, reason, self._state.clock.now)
        self._state.save(run)
        for row in self._state.seeds_of(run):
            if row is not leaver and row.state != SeedState.REMOVED:
                self._request(row, now)
                self.on_restart(row.seed_id)

    def _request(self, row: SeedRow, now: float) -> None:
        row.requested_at = min(row.requested_at or now, now)
        self._publish(row)

    def _remove(self, row: SeedRow) -> None:
        del self._by_id[row.seed_id]
        row.state, row.sweep_from = SeedState.REMOVED, ""
        self._state.sites.note(row)
        run = self._state.run_of(row)
        if run and all(seed.state == SeedState.REMOVED for seed in self._state.seeds_of(run)):
            cancel(run, "its seed was removed", self._state.clock.now)
            self._state.save(run)
        self._publish(row, row.market)

    def _publish(self, row: SeedRow, *left: str | None) -> None:
        """`left` is the market that it was in until now."""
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
            hold=row.hold,
            abandoned_markets=[one or "" for one in left if not self._state.sites.has_seeds(row.site, one)],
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
