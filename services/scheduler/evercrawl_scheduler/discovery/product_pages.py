"""Follows the URLs that hold products from run to run, and tells the writer when one gives none."""

from evercrawl_core.contracts.outcomes import REFUSALS, RETRIED, Outcome
from evercrawl_core.contracts.records.products import Absence
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.web.page_addresses import page_key
from evercrawl_scheduler.discovery.page_roles import is_skipped
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import Priority, RunRow, UrlRow

MAX_MISSES = 5  # the writer needs two of them, and renews a page whose misses it doubts
FRESH_MISSES = 3  # for so many runs, a page that has lost its product counts towards `products_gone`
# After these a URL is no longer a known product. After an error it stays one.
_NO_PRODUCT_HERE = {Outcome.NO_PRODUCT, Outcome.NOT_FOUND, Outcome.NOT_HTML, Outcome.OFF_SITE, Outcome.EXCLUDED}
_LISTS = (Priority.SITEMAP, Priority.GUESSED_SITEMAP, Priority.FEED)


def is_known_product(row: UrlRow) -> bool:
    """Each run requests it: it has a product, or has lost one too lately to be sure."""
    return (row.is_product or 0 < row.misses < MAX_MISSES) and not is_skipped(row)


def had_a_product_lately(row: UrlRow) -> bool:
    return row.is_product or 0 < row.misses < FRESH_MISSES


def report_absence(state: PartitionState, run: RunRow, url: str, outcome: Outcome) -> None:
    market, sequence = state.first_seed(run).market, state.next_version()
    state.emit(Topic.PRODUCTS, Absence(run.site, run.run_id, url, market, outcome, [], sequence))


class ProductPages:
    def __init__(self, state: PartitionState) -> None:
        self._state = state
        self.to_revisit: list[UrlRow] = []  # repeats that their run should request after all
        self.left_behind: list[tuple[str, int | None]] = []  # pages that a redirect has left, each with its finder

    def note_destination(self, run: RunRow, row: UrlRow, final_url: str | None) -> None:
        """Records where a URL redirects to. If it led to another product's page before, that one is requested too."""
        has_left = row.final_url and (final_url is None or page_key(final_url) != page_key(row.final_url))
        if has_left and row.final_url and row.is_product and not self._state.options_of(run).watch:
            self.left_behind.append((row.final_url, row.finder))
        row.final_url = final_url

    def note_offers(self, row: UrlRow, reading: str) -> None:
        if row.reading not in ("", reading):
            self.to_revisit += (one for one in self._state.tables.repeats_of(row) if one.may_differ)
        row.reading = reading

    def note_outcome(self, run: RunRow, row: UrlRow, outcome: Outcome) -> None:
        if outcome in (Outcome.PRODUCT, Outcome.SAME_PRODUCT, Outcome.DUPLICATE):
            is_an_alias = outcome == Outcome.DUPLICATE or self._leads_to_a_known_product(run, row)
            row.is_product, row.misses = not is_an_alias and (row.is_product or outcome == Outcome.PRODUCT), 0
            return
        is_known = row.is_product or row.misses > 0
        if is_known or (outcome == Outcome.NOT_FOUND and row.priority not in _LISTS):
            if outcome == Outcome.NOT_FOUND and not self._state.options_of(run).watch:
                self.note_destination(run, row, None)
            for url in filter(None, (row.url, row.final_url)):
                report_absence(self._state, run, url, outcome)
        if is_known and outcome not in RETRIED | REFUSALS:
            self.to_revisit += self._state.tables.repeats_of(row)
        if outcome in _NO_PRODUCT_HERE:
            row.is_product, row.misses = False, row.misses + is_known

    def _leads_to_a_known_product(self, run: RunRow, row: UrlRow) -> bool:
        target = self._state.row_of(self._state.first_seed(run), row.final_url) if row.final_url else None
        return bool(target and target.url_key != row.url_key and target.is_product and not target.repeats)
