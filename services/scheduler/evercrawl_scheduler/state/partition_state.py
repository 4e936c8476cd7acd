"""One partition's rows, with the changes and the outgoing records that the next commit must carry."""

import math
from collections import defaultdict
from dataclasses import dataclass

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.products import PageOffers, RunUrls, SameOffers
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.web.urls import url_key
from evercrawl_scheduler.state.buffered_tables import BufferedTables
from evercrawl_scheduler.state.rows import HostRow, InboxRow, Lane, Row, RunRow, SeedRow, ShapeRow, UrlRow
from evercrawl_scheduler.state.site_seeds import SiteSeeds
from evercrawl_scheduler.state.steady_clock import SteadyClock
from evercrawl_scheduler.state.tables import Tables

MAX_LISTED = 200  # URLs in one record


@dataclass(frozen=True)
class Transaction:
    """What one commit writes: changed rows to the changelog, and records to their topics."""

    changes: dict[str, Row | None]  # None deletes the row
    records: list[tuple[Topic, object]]


class PartitionState:
    def __init__(self, tables: Tables) -> None:
        self.tables = BufferedTables(tables)
        rows = list(tables.small_rows())
        self.seeds = {row.seed_number: row for row in rows if isinstance(row, SeedRow)}
        self.runs = {row.run_id: row for row in rows if isinstance(row, RunRow)}
        self.hosts = {row.host: row for row in rows if isinstance(row, HostRow)}
        self.shapes: defaultdict[str, dict[str, ShapeRow]] = defaultdict(dict)  # by run and id
        for row in rows:
            if isinstance(row, ShapeRow):
                self.shapes[row.run_id][row.id] = row
        self.inbox = next((row for row in rows if isinstance(row, InboxRow)), InboxRow())
        self.transaction = Transaction({}, [])
        self._listed: dict[tuple[str, Outcome], RunUrls] = {}  # records of the transaction that can take more
        self.unread_at: dict[str, float] = {}  # by run: when it last committed offers of a page that it had not read
        self._unread_now: set[str] = set()
        self.clock = SteadyClock(self.inbox)
        self.sites = SiteSeeds(self.seeds.values())
        # These are ordered sets. The first two hold what the next turn must look at.
        self.changed_seeds = dict.fromkeys(self.seeds)
        self.changed_runs = dict.fromkeys(self.runs)
        self.runs_by_host: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for run in self.runs.values():
            for host in run.lanes:
                self.runs_by_host[host][run.run_id] = None

    def save(self, row: Row) -> None:
        key = row.key
        self.transaction.changes[key] = row
        if isinstance(row, UrlRow):
            self.tables.write(key, row)
        elif isinstance(row, (RunRow, ShapeRow)):
            self.changed_runs[row.run_id] = None
        elif isinstance(row, HostRow):
            self.changed_runs |= self.runs_by_host.get(row.host, {})
        elif isinstance(row, SeedRow):
            self.changed_seeds[row.seed_number] = None
            if row.last_run_id:
                self.changed_runs[row.last_run_id] = None

    def take_changed_runs(self) -> dict[str, None]:
        changed, self.changed_runs = self.changed_runs, {}
        return changed

    def add_lane(self, run: RunRow, host: str) -> Lane:
        self.runs_by_host[host][run.run_id] = None
        return run.lanes.setdefault(host, Lane())

    def delete(self, row: Row) -> None:
        self.transaction.changes[row.key] = None
        if isinstance(row, UrlRow):
            self.tables.write(row.key, None)

    def emit(self, topic: Topic, record: object) -> None:
        self.transaction.records.append((topic, record))

    def emit_unread(self, offers: PageOffers | SameOffers) -> None:
        """The writer may answer that the page must be read after all."""
        self.emit(Topic.PRODUCTS, offers)
        self.unread_at[offers.run_id] = math.inf
        self._unread_now.add(offers.run_id)

    def awaits_the_writer(self, run: RunRow, seconds: float) -> bool:
        return self.clock.now < self.unread_at.get(run.run_id, -math.inf) + seconds

    def list_url(
        self, run: RunRow, outcome: Outcome, number: int, url: str, detail: str | None = None, final: str | None = None
    ) -> None:
        """`number` is its place among the run's URLs of that outcome. They share records, which saves most writes."""
        batch = self._listed.get((run.run_id, outcome))
        if batch is None or len(batch.urls) == MAX_LISTED:
            batch = self._listed[run.run_id, outcome] = RunUrls(run.site, run.run_id, outcome, number, [])
            self.emit(Topic.PRODUCTS, batch)
        batch.urls.append(url)
        if detail:
            batch.details[url] = detail[:500]
        if final:
            batch.final_urls[url] = final

    def take_transaction(self) -> Transaction:
        """Starts a new one. The rows of the returned one are written to SQLite, but not committed."""
        transaction, self.transaction = self.transaction, Transaction({}, [])
        self._listed.clear()
        self.tables.flush()
        self.unread_at |= {run_id: self.clock.now for run_id in self._unread_now if run_id in self.unread_at}
        self._unread_now.clear()
        for key, row in transaction.changes.items():
            if not key.startswith("url/"):
                self.tables.write(key, row)
        return transaction

    def next_version(self, above: int = 0) -> int:
        """A number that only rises within the partition, even if a new owner's clock is behind."""
        self.inbox.version = max(self.inbox.version + 1, above + 1, int(self.clock.now * 1e6))
        self.save(self.inbox)
        return self.inbox.version

    def row_of(self, seed: SeedRow, url: str) -> UrlRow | None:
        return self.tables.url(seed.seed_number, url_key(url, seed.seed.ignore_params))

    def first_seed(self, run: RunRow) -> SeedRow:
        """The run's URLs are stored under this seed."""
        return self.seeds[run.seed_numbers[0]]

    def seeds_of(self, run: RunRow) -> list[SeedRow]:
        return [self.seeds[seed_number] for seed_number in run.seed_numbers]

    def options_of(self, run: RunRow) -> Seed:
        """Seeds share a run only while their options are equal."""
        return self.first_seed(run).seed

    def run_of(self, seed: SeedRow) -> RunRow | None:
        return self.runs.get(seed.last_run_id or "")
