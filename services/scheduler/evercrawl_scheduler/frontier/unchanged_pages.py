"""Stands in for the links and the verdict of a page that was not read, since it has not changed.

A 304 is the shop's word. An equal essence is ours, so a sample of such pages is read all the same. If one of them then
says something new, all are read again, and the seed's next runs skip none.
"""

from dataclasses import replace
from datetime import UTC, datetime

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import Report, Verdict
from evercrawl_core.contracts.records.products import SameOffers
from evercrawl_core.runtime.logs import log
from evercrawl_scheduler.discovery.kept_pages import with_kept_links
from evercrawl_scheduler.frontier.requests import hints_for
from evercrawl_scheduler.frontier.url_lifecycle import UrlLifecycle
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import RunRow, UrlRow, UrlState

DOUBTED_RUNS = 30


class UnchangedPages:
    def __init__(self, state: PartitionState, lifecycle: UrlLifecycle) -> None:
        self._state = state
        self._lifecycle = lifecycle

    def completed(self, run: RunRow, row: UrlRow, report: Report) -> Report:
        """With the links that the page brought last time. Where nothing is kept of it, it is requested again."""
        seed, old, new = self._state.first_seed(run), row.stored, report.stored
        is_by_essence = bool(old and new and old.fetched_at != new.fetched_at)
        whole = with_kept_links(row, report) if row.kept_reading and row.links_note else None
        if not (old and new and whole) or (is_by_essence and seed.runs < seed.reads_all_until_run):
            return Report(report.ticket, Outcome.NOT_NOW, is_unchanged=True)
        row.is_repeated |= is_by_essence and row.state != UrlState.DONE
        return replace(whole, stored=replace(new, fetched_at=old.fetched_at))  # that of the last full reading

    def repeat_the_verdict(self, run: RunRow, row: UrlRow, report: Report) -> None:
        url = report.final_url or row.url
        hints = hints_for(self._state, run, row, url)
        if row.reading:
            at = datetime.fromtimestamp(report.fetched_at, UTC)
            same = SameOffers(
                run.site, run.run_id, url, at, hints.market, hints.visit, hints.ignore_params, row.kept_reading
            )
            self._state.emit_unread(same)
        matched = list(hints.rules) if row.reading else []
        verdict = Verdict(
            report.ticket, bool(row.reading), None, matched, product=row.reading, reading=row.kept_reading
        )
        self._lifecycle.judge(run, row, verdict)

    def check_report(self, run: RunRow, row: UrlRow, report: Report) -> None:
        """Call it, and `check_verdict`, before the row takes in the record."""
        if row.state == UrlState.DONE or row.state == UrlState.UNJUDGED or report.outcome == Outcome.MORE_LINKS:
            row.basis = "" if report.links and report.fingerprint else row.basis  # its row lacks these links
            self._state.save(row)
        elif row.stored and report.stored and row.stored.essence and row.stored.essence == report.stored.essence:
            self._doubt(run, row)

    def check_verdict(self, run: RunRow, row: UrlRow, verdict: Verdict) -> None:
        if row.kept_reading and verdict.reading not in ("", row.kept_reading):
            self._doubt(run, row)

    def read_again(self, run: RunRow, limit: int) -> int:
        """Queues the next of the pages that were skipped. Returns how many rows it read."""
        rows = self._state.tables.urls_after(run.seed_numbers[0], run.rereading_from or "", limit)
        for row in rows:
            if row.run_id == run.run_id and row.is_repeated and row.state == UrlState.DONE:
                self._lifecycle.reopen(run, row)
        run.rereading_from = rows[-1].url_key if len(rows) == limit else None
        self._state.save(run)
        return len(rows)

    def _doubt(self, run: RunRow, row: UrlRow) -> None:
        row.doubts += 1
        seed = self._state.first_seed(run)
        if row.doubts == 2 and seed.runs >= seed.reads_all_until_run:
            log.warning("a page changed where it was thought not to matter, so all are read", site=run.site)
            seed.reads_all_until_run, run.rereading_from = seed.runs + DOUBTED_RUNS, ""
            self._state.save(seed)
            self._state.save(run)
