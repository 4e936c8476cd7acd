"""A URL's way through a run: admitted, released, reported, judged. Each gets exactly one final outcome."""

from evercrawl_core.causes.reasons import FED
from evercrawl_core.contracts.outcomes import HARMLESS, PAGES, RETRIED, Outcome
from evercrawl_core.contracts.records.frontier import Report, Verdict
from evercrawl_core.contracts.records.status import UrlOutcome
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime import metrics
from evercrawl_core.web.action_urls import is_account_page
from evercrawl_core.web.urls import host_of, url_key
from evercrawl_scheduler.discovery import barren_pages
from evercrawl_scheduler.discovery.kept_pages import is_half_read, keep_links
from evercrawl_scheduler.discovery.product_pages import ProductPages, had_a_product_lately, is_known_product
from evercrawl_scheduler.discovery.shared_products import copy_to_other_seeds
from evercrawl_scheduler.discovery.traps import TrapDetector
from evercrawl_scheduler.frontier.leases import VERDICT_SECONDS
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import Priority, RunRow, ShapeRow, UrlRow, UrlState, add_counts

RETRY_DELAYS = (1.0, 4.0, 16.0)  # at least, in seconds. They grow, so that a short outage does not use them all up
_FEWER_RETRIES = {Outcome.TOO_SLOW: 1}  # each attempt holds a connection for long
# Any other answer from /sitemap.xml means that there is none, which is not reported.
_SITEMAP_EXISTS = {Outcome.SITEMAP, Outcome.BAD_SITEMAP, Outcome.TOO_LARGE, Outcome.DEAD_LETTER, *RETRIED}
SEED_EXAMPLE = "seed"
LAST_FAILURE = "last_failure"  # among the examples: the outcome, a space, and the rest
_HAS_ITS_PRODUCT = (Outcome.PRODUCT, Outcome.SAME_PRODUCT, Outcome.DUPLICATE)
_OPEN = (UrlState.QUEUED, UrlState.RETRYING, UrlState.RELEASED)


class UrlLifecycle:
    def __init__(self, state: PartitionState, traps: TrapDetector, product_pages: ProductPages) -> None:
        self._state = state
        self._product_pages = product_pages
        self._traps = traps

    def find(self, run: RunRow, ticket: Ticket) -> UrlRow | None:
        row = self._state.tables.url(run.seed_numbers[0], ticket.url_key)
        return row if row and row.run_id == run.run_id else None

    def enqueue(self, run: RunRow, row: UrlRow, shape: ShapeRow) -> None:
        """A new URL, or a queued one that changes its shape."""
        self._count(run, row, -1)
        row.shape, row.state = shape.id, UrlState.DONE
        self._move(run, row, UrlState.QUEUED)

    def release(self, run: RunRow, row: UrlRow, lease_end: float) -> Ticket:
        row.release += 1
        row.due_at = lease_end
        self._move(run, row, UrlState.RELEASED)
        return Ticket(run.site, run.run_id, row.url_key, row.release)

    def take_back(self, run: RunRow, row: UrlRow) -> None:
        """The URL keeps its place, and this counts as no attempt."""
        row.due_at, row.stored = 0.0, None if is_half_read(row) else row.stored
        self._move(run, row, UrlState.RETRYING if row.attempts else UrlState.QUEUED)

    def reopen(self, run: RunRow, row: UrlRow, group: str = "") -> None:
        """Queues a URL that is done, to be read in full. Its first outcome stays the one that is counted."""
        row.stored, row.verdict, row.product, row.is_repeated, row.attempts = None, None, "", False, 0
        self.enqueue(run, row, self._traps.given(run, row.host, Priority.KNOWN_PRODUCT, group))

    def take_from_feed(self, run: RunRow, row: UrlRow) -> None:
        row.verdict, row.product = Outcome.PRODUCT, row.url_key
        self._finish(run, row, Outcome.PRODUCT, FED)

    def discard(self, run: RunRow, row: UrlRow) -> None:
        """For a queued URL that the run has no use for. It gets no outcome."""
        self._move(run, row, UrlState.DONE)

    def settle(self, run: RunRow, row: UrlRow, report: Report, now: float) -> bool:
        """False where the report changes nothing: the URL has its outcome, or was released again since."""
        outcome = report.outcome
        is_rerouted = outcome == Outcome.OFF_SITE and self._may_follow_its_seed(run, row)
        if outcome == Outcome.NOT_NOW or outcome in RETRIED or is_rerouted:
            if row.state != UrlState.RELEASED or row.release != report.ticket.release:
                return False
            if outcome == Outcome.NOT_NOW:
                row.stored = None if report.is_unchanged else row.stored
                self.take_back(run, row)
                return True
            if row.attempts < _FEWER_RETRIES.get(outcome, len(RETRY_DELAYS)):
                row.due_at = now + RETRY_DELAYS[row.attempts]
                row.attempts += 1
                run.examples[LAST_FAILURE] = f"{outcome} at {_example(row, report.detail)}"
                add_counts(run.tallies, {"rerouted": 1} if is_rerouted else {})
                self._move(run, row, UrlState.RETRYING)
                return True
        if row.state not in _OPEN:
            metrics.REFETCHES.inc(bool(report.fetched_at) and report.fetched_at != row.fetched_at)
            return False
        add_counts(run.dropped_links, report.dropped_links)
        _note_cuts(run, row, report.cuts)
        add_counts(run.tallies, {"unchanged": 1} if report.is_unchanged else {})
        self._traps.note_answer(run, row)
        row.stored, row.fetched_at = report.stored, report.fetched_at
        keep_links(row, report)
        if row.priority == Priority.SEED:
            self._note_the_start(run, row, report)
        if outcome == Outcome.FETCHED:
            self._product_pages.note_destination(run, row, report.final_url)
        if report.final_url:
            self._note_redirect(run, row, report.final_url)
        if outcome != Outcome.FETCHED:
            self._finish(run, row, outcome, report.detail)
            return True
        if row.verdict:
            self._finish(run, row, row.verdict, None)
        else:
            row.due_at = now + VERDICT_SECONDS
            self._move(run, row, UrlState.UNJUDGED)
        return True

    def judge(self, run: RunRow, row: UrlRow, verdict: Verdict) -> None:
        if row.verdict or row.state == UrlState.DONE:
            return
        failure = verdict.failure
        if verdict.cuts and not verdict.offers and (row.is_product or row.misses):
            failure = failure or "its product may be in the part that was not read"
        row.kept_reading = "" if failure else verdict.reading
        if failure:
            row.verdict = Outcome.TOO_LARGE if verdict.cuts else Outcome.DEAD_LETTER
            run.examples.setdefault(row.verdict.value, _example(row, failure))
        elif verdict.interstitial and row.is_product:
            row.verdict = Outcome.SERVER_ERROR
            run.examples.setdefault(row.verdict.value, _example(row, verdict.interstitial))
        else:
            row.verdict = Outcome.PRODUCT if verdict.offers else Outcome.NO_PRODUCT
            self._product_pages.note_offers(row, verdict.product)
            barren_pages.note_list(self._state, run, row, verdict.listing)
            _note_cuts(run, row, verdict.cuts)
            if verdict.product and self._state.tables.has_product(run.run_id, verdict.product):
                row.verdict = Outcome.SAME_PRODUCT
            elif verdict.offers:
                row.product = verdict.product or row.url_key
            add_counts(run.rule_matches, dict.fromkeys(verdict.rule_matches, 1))
            add_counts(run.rule_misses, dict.fromkeys(verdict.rule_misses, 1))
        add_counts(run.tallies, {"needs_browser": 1} if verdict.needs_browser else {})
        if row.state == UrlState.UNJUDGED:
            self._finish(run, row, row.verdict, failure)
        else:
            self._move(run, row, row.state)  # it overtook the report, which brings the links

    def _may_follow_its_seed(self, run: RunRow, row: UrlRow) -> bool:
        """Known products go out beside the seed, before its redirect has brought the shop's new host into scope."""
        if not row.is_product or row.priority == Priority.SEED or self._state.options_of(run).watch:
            return False
        return "seed_answers" not in run.tallies or (len(run.scope) > 1 and row.attempts <= 1)

    def _note_the_start(self, run: RunRow, row: UrlRow, report: Report) -> None:
        add_counts(run.tallies, {"seed_answers": 1})
        seed = self._state.first_seed(run)
        if report.outcome == Outcome.FETCHED and row.url == seed.seed.url and seed.start_url != report.final_url:
            seed.start_url = report.final_url
            self._state.sites.note(seed)
            self._state.save(seed)

    def _note_redirect(self, run: RunRow, row: UrlRow, final_url: str) -> None:
        key, host = url_key(final_url, self._state.options_of(run).ignore_params), host_of(final_url)
        if row.priority == Priority.SEED and host not in run.scope:
            run.scope.append(host)
        if key != row.url_key:
            self._state.emit(Topic.STATUS, UrlOutcome(run.site, run.run_id, row.url, Outcome.FETCHED, None, final_url))
            self._spare_its_request(run, row, key, final_url)

    def _spare_its_request(self, run: RunRow, row: UrlRow, key: str, url: str) -> None:
        """For the end of the row's redirect. Only a known product's own request can tell that it is gone."""
        target = self._state.tables.url(row.seed_number, key)
        if target and is_known_product(target):
            return
        if target is None or target.run_id != run.run_id:
            target = UrlRow(row.seed_number, key, url, host_of(url), run.run_id, UrlState.DONE, Priority.LINK, 0)
            target.finder = row.finder
            self._state.save(target)
        elif target.state == UrlState.QUEUED and target.priority in (Priority.LISTED, Priority.LINK):
            self._finish(run, target, Outcome.DUPLICATE, None)

    def _finish(self, run: RunRow, row: UrlRow, outcome: Outcome, detail: str | None) -> None:
        if outcome in PAGES:
            self._traps.note_verdict(run, row, is_repeat=outcome == Outcome.SAME_PRODUCT)
        if not row.is_counted and _is_worth_counting(row, outcome):
            row.is_counted = True
            self._record_outcome(run, row, outcome, detail)
        self._product_pages.note_outcome(run, row, outcome)
        barren_pages.note_outcome(self._state, run, row, outcome)
        self._move(run, row, UrlState.DONE)
        if len(run.seed_numbers) > 1:
            copy_to_other_seeds(self._state, run, row)

    def _record_outcome(self, run: RunRow, row: UrlRow, outcome: Outcome, detail: str | None) -> None:
        final_url = row.final_url if outcome in PAGES else None
        self._state.list_url(run, outcome, run.counts.get(outcome, 0), row.url, detail, final_url)
        add_counts(run.counts, {outcome.value: 1})
        if outcome not in PAGES:
            self._state.emit(Topic.STATUS, UrlOutcome(run.site, run.run_id, row.url, outcome, detail))
        if row.priority == Priority.SEED and outcome not in (*PAGES, Outcome.SITEMAP, Outcome.FEED):
            run.examples.setdefault(SEED_EXAMPLE, _example(row, f"{outcome}: {detail}" if detail else outcome))
            add_counts(run.tallies, {f"seed_{outcome}": 1})
        elif row.is_product and outcome not in _HAS_ITS_PRODUCT:
            add_counts(run.tallies, {f"known_{outcome}": 1})
        if had_a_product_lately(row):
            is_gone = outcome in HARMLESS and outcome not in _HAS_ITS_PRODUCT
            add_counts(run.tallies, {"revisited": 1, "gone": int(is_gone)})
        if outcome in (Outcome.LOGIN_REQUIRED, Outcome.BLOCKED) and not row.is_product and is_account_page(row.url):
            add_counts(run.tallies, {f"account_{outcome}": 1})
        elif outcome not in HARMLESS or outcome == Outcome.HTTP_ERROR:
            run.examples.setdefault(outcome.value, _example(row, detail))

    def _move(self, run: RunRow, row: UrlRow, state: UrlState) -> None:
        self._count(run, row, -1)
        row.state = state
        self._count(run, row, +1)
        self._state.save(row)
        self._state.save(run)

    def _count(self, run: RunRow, row: UrlRow, change: int) -> None:
        lane = run.lanes.get(row.host) or self._state.add_lane(run, row.host)
        lane.count(row.state, change)
        if row.state in (UrlState.QUEUED, UrlState.RELEASED, UrlState.UNJUDGED):
            shape = self._state.shapes[run.run_id][row.shape]
            setattr(shape, row.state, getattr(shape, row.state) + change)
            self._state.save(shape)


def _is_worth_counting(row: UrlRow, outcome: Outcome) -> bool:
    """A feed that fails hides no product, since the run then reads pages."""
    if row.priority == Priority.FEED:
        return outcome == Outcome.FEED
    return row.priority != Priority.GUESSED_SITEMAP or outcome in _SITEMAP_EXISTS


def _note_cuts(run: RunRow, row: UrlRow, cuts: list[str]) -> None:
    for cut in cuts:
        add_counts(run.tallies, {cut: 1})
        run.examples.setdefault(cut, _example(row, None))


def _example(row: UrlRow, detail: str | None) -> str:
    return f"{row.url[:200]} ({detail[:300]})" if detail else row.url[:200]
