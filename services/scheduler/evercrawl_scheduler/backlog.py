"""A URL's way through a run: admitted, released, reported, judged. Each gets exactly one final outcome."""

from collections.abc import Mapping

from evercrawl_core.outcomes import HARMLESS, PAGES, RETRIED, Outcome
from evercrawl_core.records import Report, Ticket, Verdict
from evercrawl_core.urls import host_of, url_key
from evercrawl_scheduler.leases import VERDICT_SECONDS
from evercrawl_scheduler.rows import Lane, Priority, RunRow, UrlRow, UrlState
from evercrawl_scheduler.state import State

RETRY_DELAYS = (1.0, 4.0, 16.0)
SEED_EXAMPLE = "seed"
_OPEN = (UrlState.QUEUED, UrlState.RETRYING, UrlState.RELEASED)
# After these a URL is no longer a known product. After an error it stays one.
_NO_PRODUCT_HERE = {Outcome.NO_PRODUCT, Outcome.NOT_FOUND, Outcome.NOT_HTML, Outcome.OFF_SITE, Outcome.DUPLICATE}


class Backlog:
    def __init__(self, state: State) -> None:
        self._state = state

    def find(self, run: RunRow, ticket: Ticket) -> UrlRow | None:
        row = self._state.tables.url(run.backlogs[0], ticket.url_key)
        return row if row and row.run_id == run.run_id else None

    def admit(self, run: RunRow, url: str, priority: Priority) -> None:
        """Does nothing for a URL that the run has already."""
        key = url_key(url)
        old = self._state.tables.url(run.backlogs[0], key)
        if old and old.run_id == run.run_id:
            return
        is_product = priority == Priority.KNOWN_PRODUCT or bool(old and old.is_product)
        rank = min(priority, Priority.KNOWN_PRODUCT) if is_product else priority
        run.admitted += 1
        row = UrlRow(
            run.backlogs[0], key, url, host_of(url), run.run_id, UrlState.DONE, int(rank), run.admitted, is_product
        )
        self._move(run, row, UrlState.QUEUED)

    def release(self, run: RunRow, row: UrlRow, lease_end: float) -> Ticket:
        row.release += 1
        row.due_at = lease_end
        self._move(run, row, UrlState.RELEASED)
        return Ticket(run.site, run.run_id, row.url_key, row.release)

    def take_back(self, run: RunRow, row: UrlRow) -> None:
        """The URL keeps its place, and this counts as no attempt."""
        row.due_at = 0.0
        self._move(run, row, UrlState.RETRYING if row.attempts else UrlState.QUEUED)

    def settle(self, run: RunRow, row: UrlRow, report: Report, now: float) -> bool:
        """False where the report changes nothing: the URL has its outcome, or was released again since."""
        outcome = report.outcome
        if outcome == Outcome.NOT_NOW or outcome in RETRIED:
            if row.state != UrlState.RELEASED or row.release != report.ticket.release:
                return False
            if outcome == Outcome.NOT_NOW:
                self.take_back(run, row)
                return True
            if row.attempts < len(RETRY_DELAYS):
                row.due_at = now + RETRY_DELAYS[row.attempts]
                row.attempts += 1
                self._move(run, row, UrlState.RETRYING)
                return True
        if row.state not in _OPEN:
            return False
        _add(run.dropped_links, report.dropped_links)
        if outcome != Outcome.FETCHED:
            self._finish(run, row, outcome, report.detail)
            return True
        if row.verdict:
            self._finish(run, row, row.verdict, None)
        else:
            row.due_at = now + VERDICT_SECONDS
            self._move(run, row, UrlState.UNJUDGED)
        if report.final_url:
            self._note_redirect(run, row, report.final_url)
        return True

    def judge(self, run: RunRow, row: UrlRow, verdict: Verdict) -> None:
        if row.verdict or row.state == UrlState.DONE:
            return
        if verdict.failure:
            row.verdict = Outcome.DEAD_LETTER
            run.examples.setdefault(row.verdict.value, _example(row, verdict.failure))
        else:
            row.verdict = Outcome.PRODUCT if verdict.offers else Outcome.NO_PRODUCT
            _add(run.rule_matches, dict.fromkeys(verdict.rule_matches, 1))
            _add(run.rule_misses, dict.fromkeys(verdict.rule_misses, 1))
        if row.state == UrlState.UNJUDGED:
            self._finish(run, row, row.verdict, verdict.failure)
        else:
            self._move(run, row, row.state)  # it overtook the report, which brings the links

    def _note_redirect(self, run: RunRow, row: UrlRow, final_url: str) -> None:
        """The page at the end of a redirect has been fetched, and needs no request of its own."""
        key, host = url_key(final_url), host_of(final_url)
        if row.priority == Priority.SEED and host not in run.scope:
            run.scope.append(host)
        target = self._state.tables.url(row.backlog, key)
        if target is None or target.run_id != run.run_id:
            self._state.save(UrlRow(row.backlog, key, final_url, host, run.run_id, UrlState.DONE, Priority.LINK, 0))
        elif target.state == UrlState.QUEUED and target.priority != Priority.SEED:
            self._finish(run, target, Outcome.DUPLICATE, None)

    def _finish(self, run: RunRow, row: UrlRow, outcome: Outcome, detail: str | None) -> None:
        _add(run.counts, {outcome.value: 1})
        if outcome == Outcome.PRODUCT or outcome in _NO_PRODUCT_HERE:
            row.is_product = outcome == Outcome.PRODUCT
        if row.priority == Priority.SEED and outcome not in PAGES:
            run.examples.setdefault(SEED_EXAMPLE, _example(row, f"{outcome}: {detail}" if detail else outcome))
        if outcome not in HARMLESS:
            run.examples.setdefault(outcome.value, _example(row, detail))
        self._move(run, row, UrlState.DONE)

    def _move(self, run: RunRow, row: UrlRow, state: UrlState) -> None:
        lane = run.lanes.get(row.host) or run.lanes.setdefault(row.host, Lane())
        lane.count(row.state, -1)
        lane.count(state, +1)
        row.state = state
        self._state.save(row)
        self._state.save(run)


def _add(totals: dict[str, int], more: Mapping[str, int]) -> None:
    for name, count in more.items():
        totals[name] = totals.get(name, 0) + count


def _example(row: UrlRow, detail: str | None) -> str:
    return f"{row.url[:200]} ({detail[:300]})" if detail else row.url[:200]
