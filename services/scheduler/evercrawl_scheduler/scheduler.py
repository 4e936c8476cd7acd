"""One partition's decisions. It reads no clock and knows no Kafka: records and time go in, news comes out."""

from collections.abc import Callable
from datetime import UTC, datetime

from evercrawl_core.errors import BadRecordError
from evercrawl_core.outcomes import Outcome
from evercrawl_core.packing import unpack_links
from evercrawl_core.plain import to_plain
from evercrawl_core.records import Report, RunState, RunStatus, SeedOrder, Verdict
from evercrawl_core.seeds import InvalidSeedError, parse_entry
from evercrawl_core.topics import Topic
from evercrawl_core.urls import host_of, is_web_url
from evercrawl_scheduler import known_products, run_end
from evercrawl_scheduler.admission import Admission
from evercrawl_scheduler.backlog import Backlog
from evercrawl_scheduler.budgets import is_paused
from evercrawl_scheduler.host_pace import HostPace
from evercrawl_scheduler.releases import Releases
from evercrawl_scheduler.requests import priority_of
from evercrawl_scheduler.rows import RunRow, ShapeRow, UrlState, next_version
from evercrawl_scheduler.run_start import start_or_join
from evercrawl_scheduler.run_verdict import RunVerdict, judge_run
from evercrawl_scheduler.seed_book import SeedBook, due_since
from evercrawl_scheduler.state import State
from evercrawl_scheduler.yields import Yields

InboxRecord = SeedOrder | Report | Verdict
INBOX_KINDS: tuple[type[InboxRecord], ...] = (SeedOrder, Report, Verdict)
# Transactions stay small: each of these bounds one kind of work in one of them.
MAX_CHANGES = 5000
MAX_STARTS = 500
CURSOR_ROWS = 1000
STATUS_SECONDS = 2.0


class Scheduler:
    def __init__(self, state: State, live_rate: Callable[[str], float | None] = lambda _host: None) -> None:
        self.state = state
        self.seeds = SeedBook(state)
        # One machine's file may hold seeds that today's command did not ask for.
        self.is_wanted: Callable[[str], bool] = lambda _seed_id: True
        self._yields = Yields(state)
        self._backlog = Backlog(state, self._yields)
        self._admission = Admission(state, self._backlog, self._yields)
        self._pace = HostPace(state)
        self._releases = Releases(state, self._backlog, self._pace, live_rate)
        self._unpublished = set(state.runs)

    @property
    def should_commit(self) -> bool:
        return len(self.state.news.changes) >= MAX_CHANGES

    @property
    def slack(self) -> float:
        """For how many seconds no host will run out of requests."""
        is_walking = any(run.recalls for run in self.state.runs.values())
        return self._releases.slack if self.state.runs and not is_walking else 0.0

    def receive(self, record: InboxRecord, now: float) -> None:
        """Raises BadRecordError only before it has changed anything."""
        if isinstance(record, SeedOrder):
            _check_order(record)
            self.seeds.obey(record, now)
            return
        run = self.state.runs.get(record.ticket.run_id)
        row = run and self._backlog.find(run, record.ticket)
        if not run or not row:
            return
        if isinstance(record, Verdict):
            self._backlog.judge(run, row, record)
            return
        self._admission.take_findings(run, row, record, _checked_links(record))
        if record.outcome == Outcome.MORE_LINKS:
            return
        is_first_attempt = row.attempts == 0
        if self._backlog.settle(run, row, record, now):
            self._pace.learn(row.host, record, now, is_first_attempt=is_first_attempt)

    def advance(self, now: float, *, caught_up: bool) -> None:
        """Does what time brings. Until it has `caught_up` with its inbox, silence proves nothing."""
        if caught_up:
            self.take_back_expired(now)
        self._start_due_seeds(now)
        self._move_cursors(now)
        for run in self._runs():
            is_quiet = run.stop_by is not None or not run.total(UrlState.RELEASED, UrlState.UNJUDGED)
            parked = self._yields.parked(run) if is_quiet else []
            self._stop_if_spent(run, parked, now)
            if run_end.is_over(run, parked, now, caught_up=caught_up):
                self._end(run, now)
        self._releases.fill_windows(self._runs(), now)
        self._publish_progress(now)

    def take_back_expired(self, now: float, *, is_reissue: bool = True) -> int:
        rows = self.state.tables.expired_leases(now, CURSOR_ROWS)
        for row in rows:
            if run := self.state.runs.get(row.run_id):
                row.reissues += is_reissue
                self._backlog.take_back(run, row)
            else:
                row.state = UrlState.DONE
                self.state.save(row)
        return len(rows)

    def status_of(self, run: RunRow, now: float) -> RunStatus:
        return _status(run, RunVerdict(RunState.RUNNING, self._what_it_waits_for(run, now), []), None)

    def _runs(self) -> list[RunRow]:
        return [run for run in self.state.runs.values() if any(map(self.is_wanted, run.seed_ids))]

    def _start_due_seeds(self, now: float) -> None:
        due = [
            (tick, row)
            for row in self.state.seeds.values()
            if (tick := due_since(row)) is not None and tick <= now and not self.state.run_of(row)
            if self.is_wanted(row.seed_id)
        ]
        peers: dict[str, list[RunRow]] = {}
        for run in self._runs() if due else ():
            peers.setdefault(run.scope[0], []).append(run)
        for tick, row in sorted(due, key=lambda item: (-priority_of(item[1].seed), item[0], item[1].backlog))[
            :MAX_STARTS
        ]:
            run = start_or_join(
                self.state, self._admission, row, tick, peers.setdefault(host_of(row.seed.url), []), now
            )
            self.seeds.note_run(row, run.run_id, now)

    def _move_cursors(self, now: float) -> None:
        allowance = CURSOR_ROWS
        # The youngest first, so that a huge catalogue does not hold up the small ones behind it.
        for run in sorted((run for run in self._runs() if run.recalls), key=lambda run: run.admitted):
            while run.recalls and run.stop_reason is None and allowance > 0:
                allowance -= known_products.recall(self.state, self._admission, run, allowance)
        allowance = CURSOR_ROWS
        for seed in [seed for seed in self.state.seeds.values() if seed.sweep_from is not None]:
            if allowance > 0:
                allowance -= known_products.sweep(self.state, seed, allowance, now)

    def _stop_if_spent(self, run: RunRow, parked: list[ShapeRow], now: float) -> None:
        if run.stop_reason is None:
            reason = run_end.spent_budget(run, self.state.seeds_of(run), parked, now)
            if host := next(filter(self._pace.is_hopeless, run.lanes), None):
                reason = f"{host} kept refusing requests, or did not answer"
            if reason:
                run_end.stop(run, reason, now)
                self.state.save(run)

    def _end(self, run: RunRow, now: float) -> None:
        run_end.close_books(run, self._yields.parked(run))
        self._yields.forget(run)
        next_version(run, now)
        self.state.emit(Topic.PRODUCTS, _status(run, judge_run(run, self.state.options_of(run)), now))
        self.state.delete(self.state.runs.pop(run.run_id))
        self._unpublished.discard(run.run_id)
        first = self.state.seeds[run.backlogs[0]]
        first.sweep_from = ""
        self.state.save(first)

    def _publish_progress(self, now: float) -> None:
        for run in self._runs():
            if run.key in self.state.news.changes:
                self._unpublished.add(run.run_id)
            if run.run_id in self._unpublished and abs(now - run.version / 1e6) >= STATUS_SECONDS:
                self._unpublished.remove(run.run_id)
                next_version(run, now)
                self.state.save(run)
                self.state.emit(Topic.STATUS, self.status_of(run, now))

    def _what_it_waits_for(self, run: RunRow, now: float) -> str | None:
        if run.stop_reason:
            return f"stopping: {run.stop_reason}"
        if is_paused(self.state.seeds_of(run)):
            return "paused"
        for host in run.lanes:
            if until := self._pace.held_until(host, now):
                return f"{host} is left alone until {datetime.fromtimestamp(until, UTC):%Y-%m-%dT%H:%M:%SZ}"
        if run.total(UrlState.RETRYING) and not run.total(UrlState.QUEUED, UrlState.RELEASED):
            return "waiting to try again"
        return None


def _status(run: RunRow, verdict: RunVerdict, ended_at: float | None) -> RunStatus:
    return RunStatus(
        site=run.site,
        run_id=run.run_id,
        seed_ids=list(run.seed_ids),
        url=run.url,
        state=verdict.state,
        reason=verdict.reason,
        causes=verdict.causes,
        started_at=datetime.fromtimestamp(run.started_at, UTC),
        ended_at=None if ended_at is None else datetime.fromtimestamp(ended_at, UTC),
        counts=dict(run.counts),
        dropped_links=dict(run.dropped_links),
        capped=dict(run.capped),
        rule_matches=dict(run.rule_matches),
        rule_misses=dict(run.rule_misses),
        waiting=run.total(UrlState.QUEUED, UrlState.RETRYING),
        in_flight=run.total(UrlState.RELEASED, UrlState.UNJUDGED),
        version=run.version,
    )


def _check_order(order: SeedOrder) -> None:
    try:
        if order.seed:
            parse_entry(to_plain(order.seed))
    except InvalidSeedError as error:
        raise BadRecordError(str(error)) from error


def _checked_links(report: Report) -> list[str]:
    links = unpack_links(report.links)
    if not all(
        is_web_url(url) and "/" in url[8:] for url in (*links, *report.sitemaps, report.final_url or "http://a/")
    ):
        raise BadRecordError("a report holds a link that is not an absolute URL")
    if not 0 <= (report.retry_after or 0) < 10**6:
        raise BadRecordError("a report holds an impossible retry_after")
    return links
