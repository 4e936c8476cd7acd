"""One partition's decisions. It reads no clock and knows no Kafka: records and time go in, a transaction comes out."""

import math
from collections.abc import Callable

from evercrawl_core.causes.reasons import BARREN
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.corrections import SiteUpgrade
from evercrawl_core.contracts.records.frontier import PageRole, ReadAgain, Report, SeedOrder, Verdict
from evercrawl_core.contracts.records.status import RunStatus
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.feeds.items import unpack_items
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_core.web.urls import host_of
from evercrawl_scheduler.discovery import page_roles
from evercrawl_scheduler.discovery.product_pages import ProductPages
from evercrawl_scheduler.discovery.traps import TrapDetector
from evercrawl_scheduler.feeds.feed_check import NO_OFFERS, FeedCheck
from evercrawl_scheduler.feeds.feed_reader import FeedReader
from evercrawl_scheduler.feeds.publisher import FeedPublisher
from evercrawl_scheduler.frontier import known_products
from evercrawl_scheduler.frontier.admission import Admission
from evercrawl_scheduler.frontier.budgets import deadline, is_paused
from evercrawl_scheduler.frontier.checks import check_order, check_urls, checked_links
from evercrawl_scheduler.frontier.dispatcher import Dispatcher
from evercrawl_scheduler.frontier.holds import hold_of, lasting_hold_of
from evercrawl_scheduler.frontier.host_pace import HostPace
from evercrawl_scheduler.frontier.unchanged_pages import UnchangedPages
from evercrawl_scheduler.frontier.url_lifecycle import UrlLifecycle
from evercrawl_scheduler.runs import end as run_end
from evercrawl_scheduler.runs.agenda import Agenda
from evercrawl_scheduler.runs.result import result_of_run, result_so_far
from evercrawl_scheduler.runs.start import start_or_join
from evercrawl_scheduler.runs.status import status_record
from evercrawl_scheduler.runs.unfinished_urls import name_unfinished
from evercrawl_scheduler.seeds.due_seeds import DueSeeds
from evercrawl_scheduler.seeds.registry import SeedRegistry
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.ranked_keys import RankedKeys
from evercrawl_scheduler.state.rows import FeedStage, HostRow, Priority, RunRow, ShapeRow, UrlRow, UrlState

InboxRecord = SeedOrder | Report | Verdict | PageRole | ReadAgain | SiteUpgrade
INBOX_KINDS: tuple[type[InboxRecord], ...] = (SeedOrder, Report, Verdict, PageRole, ReadAgain, SiteUpgrade)
# Transactions stay small: each of these bounds one kind of work in one of them.
MAX_CHANGES = 5000
MAX_STARTS = 500
WATCHED_PER_START = 10  # so many URLs of a watch list count as one more start
CURSOR_ROWS = 1000
# Each status is a write to the store, so a run's progress is published less often when there are many.
STATUS_SECONDS, LONGEST_STATUS_SECONDS, STATUSES_A_SECOND = 2.0, 20.0, 3
FORMAT_VERSION = 2
UNCONFIRMED = "?"  # as a row's `prices`, which no feed then equals
UPGRADE_SECONDS = 600  # the longest that a site's runs wait for the writer to name its products' pages
MAX_SKEW_SECONDS = 120  # a smaller step back delays a tick, which is better than serving it twice


class Scheduler:
    writer_seconds = 2.0  # in which the writer may refuse a feed's price, and ask for the page

    def __init__(
        self,
        state: PartitionState,
        live_rate: Callable[[str], float | None] = lambda _host: None,
        keyring: Keyring | None = None,
    ) -> None:
        self.state = state
        self.seeds = SeedRegistry(state, keyring)
        self._is_wanted: Callable[[str], bool] = lambda _seed_id: True
        self._agenda = Agenda(state, lambda seed_id: self._is_wanted(seed_id))
        self._due_seeds = DueSeeds(state)
        # Work on many rows is spread over turns. The smallest run goes first, so that a huge one holds up no others.
        self._reading = RankedKeys[str, float]()
        self._publishing = RankedKeys[str, float]()
        self._closing = RankedKeys[str, float]()
        self._sweeping = RankedKeys[int, float]()
        self._traps = TrapDetector(state)
        self._product_pages = ProductPages(state)
        self._lifecycle = UrlLifecycle(state, self._traps, self._product_pages)
        self._admission = Admission(state, self._lifecycle, self._traps)
        self._unchanged = UnchangedPages(state, self._lifecycle)
        self._feed_reader = FeedReader(state, self._admission, self._lifecycle, self._traps)
        self._feed_check = FeedCheck(state, self._lifecycle, self._traps)
        self._publisher = FeedPublisher(state, self._lifecycle, self._feed_check)
        self._pace = HostPace(state)
        self._dispatcher = Dispatcher(state, self._lifecycle, self._pace, live_rate)
        self._links_in_the_turn = 0
        self._unpublished = set(state.runs)
        self._upgrading: dict[str, float | None] = {}  # by site: since when a run has waited
        if state.inbox.format < FORMAT_VERSION:
            self._upgrade_sites()

    @property
    def should_commit(self) -> bool:
        """A link takes its time even if it changes nothing, as with a sitemap of known products."""
        return len(self.state.transaction.changes) + self._links_in_the_turn >= MAX_CHANGES

    @property
    def slack(self) -> float:
        """For how many seconds no host will run out of requests."""
        has_work = self._reading or self._publishing or self._closing
        return self._dispatcher.slack if self.state.runs and not has_work else 0.0

    @property
    def waiting(self) -> int:
        """URLs that are queued, or wait for a retry."""
        return self._agenda.waiting

    def want(self, is_wanted: Callable[[str], bool]) -> None:
        """One machine's file may hold seeds that today's command did not ask for. Call it again when it wants more."""
        self._is_wanted = is_wanted
        self.state.changed_seeds |= dict.fromkeys(self.state.seeds)
        self.state.changed_runs |= dict.fromkeys(self.state.runs)

    def set_clock(self, wall: float, monotonic: float | None = None, kafka_time: float = math.inf) -> None:
        """Sets the time for the calls that follow."""
        if jump := self.state.clock.set(wall, monotonic, kafka_time):
            self.state.save(self.state.inbox)
        if jump < -MAX_SKEW_SECONDS:
            self.seeds.reschedule_after_clock_jump(wall)

    def receive(self, record: InboxRecord) -> None:
        """Raises BadRecordError only before it has changed anything."""
        if isinstance(record, SeedOrder):
            check_order(record)
            self.seeds.apply(record, self.state.clock.wall)
        elif isinstance(record, PageRole):
            check_urls(record.url, record.repeats)
            self._apply_page_role(record)
        elif isinstance(record, ReadAgain):
            check_urls(record.url)
            self._read_again(record)
        elif isinstance(record, SiteUpgrade):
            self._upgrading.pop(record.site, None)
            self.state.changed_seeds |= {row.seed_number: None for row in self.state.sites.of(record.site)}
        elif (run := self.state.runs.get(record.ticket.run_id)) and (row := self._lifecycle.find(run, record.ticket)):
            if isinstance(record, Verdict):
                self._take_verdict(run, row, record)
            else:
                self._take_report(run, row, record)
            if row.is_summary and row.feed_items and row.state == UrlState.DONE:
                self._feed_check.hold_again(run, row)
            self._revisit(run)

    def advance(self, *, caught_up: bool) -> None:
        """Starts and ends runs, and sends requests. No lease expires until it has `caught_up` with its input."""
        now, self._links_in_the_turn = self.state.clock.now, 0
        if caught_up:
            self.take_back_expired(now)
        self._agenda.open_turn(now)
        for run in self._agenda.runs():
            if len(run.seed_numbers) > 1:
                self.seeds.part_ways(run, self.state.clock.wall)
        self._note_changed_seeds()
        self._start_due_seeds(now)
        self._move_cursors()
        self._move_feeds()
        self._end_runs(now, caught_up=caught_up)
        self._fill_windows(now)
        self._publish_progress(now)
        self._agenda.close_turn(now)

    def take_back_expired(self, now: float, *, is_reissue: bool = True) -> int:
        rows = self.state.tables.expired_leases(now, CURSOR_ROWS)
        for row in rows:
            if run := self.state.runs.get(row.run_id):
                row.reissues += is_reissue
                self._lifecycle.take_back(run, row)
            else:
                row.state = UrlState.DONE
                self.state.save(row)
        return len(rows)

    def status_of(self, run: RunRow) -> RunStatus:
        return status_record(run, result_so_far(run, self._what_it_waits_for(run)), None)

    def _upgrade_sites(self) -> None:
        for site in sorted({row.site for row in self.state.seeds.values()}):
            self.state.emit(Topic.PRODUCTS, SiteUpgrade(site))
            self._upgrading[site] = None
        self.state.inbox.format = FORMAT_VERSION
        self.state.save(self.state.inbox)

    def _upgrade_ends_by(self, site: str, now: float) -> float:
        if site not in self._upgrading:
            return -math.inf
        since = self._upgrading[site] = self._upgrading[site] or now
        return since + UPGRADE_SECONDS

    def _take_report(self, run: RunRow, row: UrlRow, report: Report) -> None:
        if report.is_unchanged and report.outcome == Outcome.FETCHED:
            report = self._unchanged.completed(run, row, report)
        links, items = checked_links(report), unpack_items(report.feed.items) if report.feed else []
        check_urls(*(item.url for item in items))
        self._links_in_the_turn += len(links)
        if not report.is_unchanged:
            self._unchanged.check_report(run, row, report)
        if row.priority == Priority.SEED and (report.outcome == Outcome.FETCHED or report.feed):
            self._feed_reader.take_seed(run, row, report)
        self._admission.take_findings(run, row, report, links)
        if report.feed:
            self._feed_reader.take_part(run, row, report, report.feed, items)
        is_first_attempt, now = row.attempts == 0, self.state.clock.now
        if report.outcome == Outcome.MORE_LINKS or not self._lifecycle.settle(run, row, report, now):
            return
        self._pace.learn(row.host, report, now, is_first_attempt=is_first_attempt)
        if report.is_unchanged and row.state == UrlState.UNJUDGED:
            self._unchanged.repeat_the_verdict(run, row, report)
        elif row.priority == Priority.FEED and row.state == UrlState.DONE and not report.feed:
            self._feed_reader.take_failure(run, row, report)
        elif row.feed_items and report.outcome in NO_OFFERS:
            self._feed_check.compare(run, row, [])

    def _take_verdict(self, run: RunRow, row: UrlRow, verdict: Verdict) -> None:
        check_urls(verdict.canonical)
        if not row.verdict and row.state != UrlState.DONE:
            self._unchanged.check_verdict(run, row, verdict)
            self._feed_check.take_verdict(run, row, verdict)
            self._lifecycle.judge(run, row, verdict)
        self._admission.take_canonical(run, row, verdict.canonical)

    def _read_again(self, wish: ReadAgain) -> None:
        seed = self.seeds.find(wish.seed_id)
        if seed is None or seed.site != wish.site or not (row := self.state.row_of(seed, wish.url)):
            return
        row.stored, row.prices = None, UNCONFIRMED
        run = self.state.runs.get(row.run_id)
        if run and run.run_id == wish.run_id and row.state == UrlState.DONE and run.stop_reason is None:
            self._lifecycle.reopen(run, row)
        self.state.save(row)

    def _revisit(self, run: RunRow) -> None:
        pages = self._product_pages
        while pages.left_behind:
            url, finder = pages.left_behind.pop()
            self._admission.admit(run, url, Priority.KNOWN_PRODUCT, depth=1, finder=finder)
        while pages.to_revisit:
            if page_roles.is_wanted(row := pages.to_revisit.pop(), self.state.options_of(run)):
                self._admission.admit(run, row.url, Priority.LISTED, row.depth, finder=row.finder)

    def _apply_page_role(self, role: PageRole) -> None:
        seed = self.seeds.find(role.seed_id)
        if seed is None or seed.site != role.site or seed.seed.watch:
            return
        if role.repeats:
            page_roles.skip_repeat(self.state, seed, role, role.repeats)
            return
        row, run = page_roles.keep_as_product(self.state, seed, role.url), self.state.run_of(seed)
        finder = seed.seed_number if row.finder is None else row.finder
        if run and run.stop_reason is None and finder in run.seed_numbers and page_roles.is_wanted(row, seed.seed):
            self._admission.admit(run, row.url, Priority.KNOWN_PRODUCT, row.depth, finder=finder)

    def _note_changed_seeds(self) -> None:
        changed, self.state.changed_seeds = self.state.changed_seeds, {}
        for seed_number in changed:
            self._due_seeds.note(seed_number)
            if (row := self.state.seeds.get(seed_number)) and row.sweep_from is not None:
                self._sweeping.put(seed_number, seed_number)

    def _start_due_seeds(self, now: float) -> None:
        wall, allowance = self.state.clock.wall, MAX_STARTS
        peers: dict[str, list[RunRow]] = {}
        for row, tick in self._due_seeds.take(wall):
            if not self._is_wanted(row.seed_id):
                continue
            if now < (upgraded_by := self._upgrade_ends_by(row.site, now)):
                self._due_seeds.note(row.seed_number, self.state.clock.to_wall(upgraded_by))
                continue
            if (host := host_of(row.seed.url)) not in peers:
                run_ids = dict.fromkeys(one.last_run_id or "" for one in self.state.sites.of(row.site))
                peers[host] = [run for run in map(self._agenda.wanted_run, run_ids) if run and run.scope[0] == host]
            run = start_or_join(self.state, self._admission, row, tick, peers[host], now)
            self.seeds.note_run(row, run.run_id, wall)
            if (allowance := allowance - 1 - len(row.seed.watch) // WATCHED_PER_START) <= 0:
                return

    def _serve(self, queue: RankedKeys[str, float], step: Callable[[RunRow, int], int]) -> None:
        """`step` is told how many rows it may read, and returns how many it did."""
        allowance = CURSOR_ROWS
        for run in filter(None, map(self._agenda.wanted_run, queue.take())):
            if (allowance := allowance - step(run, allowance)) <= 0:
                queue.put(run.run_id, run.admitted)
                return

    def _move_cursors(self) -> None:
        for run in self._agenda.runs():
            if (run.recalls and run.stop_reason is None) or run.rereading_from is not None:
                self._reading.put(run.run_id, run.admitted)
        self._serve(self._reading, self._read_rows)
        allowance = CURSOR_ROWS
        for seed in filter(None, map(self.state.seeds.get, self._sweeping.take())):
            if (allowance := allowance - known_products.sweep(self.state, seed, allowance)) <= 0:
                return

    def _read_rows(self, run: RunRow, limit: int) -> int:
        count = 0
        while run.recalls and run.stop_reason is None and count < limit:
            count += known_products.recall(self.state, self._admission, run, limit - count)
        if run.rereading_from is not None and count < limit:
            count += self._unchanged.read_again(run, limit - count)
        return count

    def _move_feeds(self) -> None:
        for run in self._agenda.runs():
            if run.feed and run.stop_reason is None:
                self._feed_check.advance(run, run.feed)
            if self._publisher.held_shapes(run):
                self._publishing.put(run.run_id, run.admitted)
        self._serve(self._publishing, self._publisher.publish)

    def _end_runs(self, now: float, *, caught_up: bool) -> None:
        def is_over(run: RunRow) -> bool:
            if self._publisher.held_shapes(run):
                return False  # publishing costs no request, so no budget stops it
            is_quiet = run.stop_by is not None or not run.total(UrlState.RELEASED, UrlState.UNJUDGED)
            parked = self._traps.parked(run) if is_quiet else []
            self._stop_if_spent(run, parked, now)
            if run.stop_by is not None and not caught_up:
                self._agenda.look_by(run, run.stop_by)
            return run_end.is_over(run, parked, now, caught_up=caught_up)

        for run in filter(is_over, self._agenda.runs()):
            self._closing.put(run.run_id, run.admitted)
        self._serve(self._closing, lambda run, limit: self._close(run, limit, now) if is_over(run) else 0)

    def _close(self, run: RunRow, limit: int, now: float) -> int:
        """Does what is left when a run has nothing more to request, and then ends it. Returns how many rows it read."""
        if run.stop_reason is not None:
            count = 0 if run.cancelled else known_products.report_skipped(self.state, run, limit)
            return count + self._end(run) if count < limit else count
        if self.state.awaits_the_writer(run, self.writer_seconds if run.feed else 0):
            self._agenda.look_by(run, now)
            return 0
        admitted, is_by_feed = run.admitted, run.feed and run.feed.stage == FeedStage.TRUSTED
        if ("unchanged" in run.tallies or BARREN in run.dropped_links) and not is_by_feed:
            self._admission.admit_unreached_listings(run)
        return run.admitted - admitted or self._end(run)

    def _fill_windows(self, now: float) -> None:
        hosts = dict.fromkeys(host for run in self._agenda.runs() for host in run.lanes)
        for run in self._dispatcher.fill_windows({host: self._agenda.runs_on(host) for host in hosts}, now):
            self._agenda.look_by(run, now)
        self._pace.forget_the_idle(self._agenda.runs_on, now)

    def _stop_if_spent(self, run: RunRow, parked: list[ShapeRow], now: float) -> None:
        if run.stop_reason is None:
            reason = run_end.spent_budget(run, self.state.seeds_of(run), parked, now)
            if reason and now >= deadline(run, self.state.seeds_of(run)) and (hold := hold_of(self.state, run)):
                reason = f"{reason}, and {hold}"  # an earlier run may have met the failure
            if host := next(filter(self._pace.has_given_up_on, run.lanes), None):
                reason = f"{host} kept refusing requests, or did not answer"
            if reason:
                run_end.stop(run, reason, now)
                self.state.save(run)

    def _end(self, run: RunRow) -> int:
        """Returns how many rows it read."""
        count = name_unfinished(self.state, run)
        self._agenda.forget(run)
        self._dispatcher.forget(run)
        run_end.count_unfinished(run, self.state.shapes[run.run_id].values())
        self._traps.forget(run)
        self.state.unread_at.pop(run.run_id, None)
        run.version = self.state.next_version(run.version)
        self.state.emit(
            Topic.PRODUCTS, status_record(run, result_of_run(run, self.state.options_of(run)), self.state.clock.wall)
        )
        self.state.delete(self.state.runs.pop(run.run_id))
        self._unpublished.discard(run.run_id)
        self.seeds.note_hold(run, None)
        for seed in self.state.seeds_of(run):
            seed.sweep_from, seed.was_stopped = "", run.stop_reason is not None
            self.state.save(seed)
        return count + 1

    def _publish_progress(self, now: float) -> None:
        changes = self.state.transaction.changes
        pause = min(max(len(self.state.runs) / STATUSES_A_SECOND, STATUS_SECONDS), LONGEST_STATUS_SECONDS)
        for run in self._agenda.runs():
            if run.key in changes or any(HostRow.key_of(host) in changes for host in run.lanes):
                self._unpublished.add(run.run_id)
            has_new_seeds = int(run.joined_at * 1e6) > run.version  # their tags must not trail their requests
            if run.run_id in self._unpublished and (has_new_seeds or abs(now - run.version / 1e6) >= pause):
                self._unpublished.remove(run.run_id)
                run.version = self.state.next_version(run.version)
                self.state.save(run)
                self.state.emit(Topic.STATUS, self.status_of(run))
                self.seeds.note_hold(run, lasting_hold_of(self.state, run))
            elif run.run_id in self._unpublished:
                self._agenda.look_by(run, run.version / 1e6 + pause)

    def _what_it_waits_for(self, run: RunRow) -> str | None:
        if run.stop_reason:
            return f"stopping: {run.stop_reason}"
        if is_paused(self.state.seeds_of(run)):
            return "paused"
        if hold := hold_of(self.state, run):
            return hold
        if run.total(UrlState.RETRYING) and not run.total(UrlState.QUEUED, UrlState.RELEASED):
            return "waiting to try again"
        return None
