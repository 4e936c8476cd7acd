"""The scheduler of one machine: a single partition, whose rows are in the file that holds the results."""

import math
import sqlite3
import time
from collections.abc import Iterator

from evercrawl_core.contracts.records.seeds import TYPED_SEED_PREFIX, Action, Seed, SeedCommand, SeedPast
from evercrawl_core.contracts.records.status import RunStatus, SeedReceipt, SeedState
from evercrawl_core.contracts.topics import Topic
from evercrawl_scheduler.discovery.product_pages import is_known_product
from evercrawl_scheduler.scheduler import CURSOR_ROWS, Scheduler
from evercrawl_scheduler.seeds.orders import order_for
from evercrawl_scheduler.seeds.registry import due_since
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import SeedRow
from evercrawl_scheduler.state.tables import Tables, small_rows


class EmbeddedScheduler(Scheduler):
    """Its process holds the file's lock. It starts no run until it is told which seeds are wanted."""

    writer_seconds = 0.0  # it answers within the commit

    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(PartitionState(Tables(db)))
        self.want(lambda _seed_id: False)
        self.read_the_clock()
        # The lock proves that the last process is gone, and its requests with it: no lease needs waiting out.
        while self.take_back_expired(math.inf, is_reissue=False):
            pass

    def submit(self, command: Seed | SeedCommand) -> None:
        order = order_for(command, self.state.inbox.sequence + 2)
        if order.action in (Action.PUT, Action.REMOVE):  # clears an earlier rejection, and ranks below this order's own
            self.state.emit(Topic.STATUS, SeedReceipt(order.site, order.seed_id, order.sequence - 1))
        self.receive(order)

    def read_the_clock(self) -> None:
        self.set_clock(time.time(), time.monotonic())

    def take_output(self) -> list[tuple[Topic, object]]:
        """Afterwards, the file's open transaction holds every row that has changed."""
        return self.state.take_transaction().records

    def progress_of(self, run_ids: list[str]) -> list[RunStatus]:
        """Of those that are open."""
        return [self.status_of(run) for run_id in run_ids if (run := self.state.runs.get(run_id))]

    def will_run(self, row: SeedRow) -> bool:
        """It has a run, or is due but for its spread."""
        is_due = (due_since(row) or math.inf) <= time.time() + row.seed.spread
        return row.state == SeedState.ACTIVE and (is_due or self.state.run_of(row) is not None)

    def seeds_with_their_past(self) -> Iterator[tuple[Seed, SeedPast]]:
        """In the order in which they were applied, which settles ties between their rules."""
        for row in sorted(self.state.seeds.values(), key=lambda row: (row.applied, row.seed_number)):
            if row.state != SeedState.REMOVED:
                run = self.state.run_of(row)
                moments = row.requested_at, row.next_tick, run.started_at if run and not run.cancelled else None
                due_at = None if row.seed_id.startswith(TYPED_SEED_PREFIX) else min(filter(None, moments), default=None)
                state = row.state == SeedState.PAUSED, due_at, row.last_run_id, row.runs, row.markets, row.start_url
                yield row.seed, SeedPast(*state, self.state.inbox.version, dict(self._known_products(row)))

    def _known_products(self, seed: SeedRow) -> Iterator[tuple[str, int]]:
        after = ""
        while rows := self.state.tables.urls_after(seed.seed_number, after, CURSOR_ROWS):
            after = rows[-1].url_key
            for row in rows:
                if is_known_product(row) and row.finder is None:
                    yield row.url if seed.seed.watch else row.final_url or row.url, row.depth


def stored_seed(db: sqlite3.Connection, seed_id: str) -> Seed | None:
    """With its secrets. It needs no lock."""
    rows = (row for row in small_rows(db) if isinstance(row, SeedRow) and row.state != SeedState.REMOVED)
    return next((row.seed for row in rows if row.seed_id == seed_id), None)
