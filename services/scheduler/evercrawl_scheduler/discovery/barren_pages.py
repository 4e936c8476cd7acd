"""Leaves pages that have never led to a product out of most runs.

A page leads to products if it was the first to link one, or lists some and is neither a filter nor a copy of the
seed's page. A page with the URL pattern of such a page, or of a product, is always requested too: it may be a category
that is empty today.
"""

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.web.action_urls import is_account_page
from evercrawl_scheduler.discovery.kept_pages import basis_of
from evercrawl_scheduler.discovery.page_roles import SKIPPED_RUNS, is_due_for_a_recheck
from evercrawl_scheduler.discovery.url_shapes import looks_like_a_listing, pattern_of
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import Priority, RunRow, ShapeKind, UrlRow

SKIPPED_DAYS = range(5, 11)
MAX_PATTERNS = 200  # a shop with more has no page left out
_VARIATIONS = (ShapeKind.FACET, ShapeKind.RESPELT, ShapeKind.GROWN)
_DEAD_ENDS = (Outcome.NO_PRODUCT, Outcome.NOT_FOUND, Outcome.NOT_HTML)
_FINAL = (*_DEAD_ENDS, Outcome.PRODUCT, Outcome.SAME_PRODUCT, Outcome.DUPLICATE, Outcome.OFF_SITE, Outcome.EXCLUDED)
_LINKED = (Priority.LISTED, Priority.LINK)


def note_lead(state: PartitionState, run: RunRow, row: UrlRow) -> None:
    """For a page that has been the first to link a product, or a page with yield."""
    row.is_listing, row.is_barren = row.priority in _LINKED and not row.product, False
    if not _is_a_variation(state, run, row):
        _note_pattern(state, run, row)


def note_list(state: PartitionState, run: RunRow, row: UrlRow, listing: str) -> None:
    """A filter leads only for as long as it is the first to link something, which is often by chance."""
    seed = state.first_seed(run)
    if row.priority == Priority.SEED and listing != seed.listing:
        seed.listing = listing
        state.save(seed)
    if _is_a_variation(state, run, row):
        row.is_listing = row.is_listing and row.has_yield
    elif listing and listing != seed.listing:
        note_lead(state, run, row)


def note_outcome(state: PartitionState, run: RunRow, row: UrlRow, outcome: Outcome) -> None:
    if row.priority not in _LINKED or row.is_product or row.misses:
        return
    if outcome == Outcome.LOGIN_REQUIRED and is_account_page(row.url):
        outcome = Outcome.NOT_FOUND
    if outcome not in _FINAL:
        row.is_listing |= outcome != Outcome.ROBOTS_DENIED  # nobody knows what it leads to
    elif outcome != Outcome.NO_PRODUCT:
        row.is_listing = False
    if outcome in _DEAD_ENDS and not row.is_listing and (row.kept_reading or outcome != Outcome.NO_PRODUCT):
        lot = int(row.url_key, 16)  # so that they do not all return in the same run
        row.is_barren = True
        row.skip_until_run = state.first_seed(run).runs + SKIPPED_RUNS[lot % len(SKIPPED_RUNS)]
        row.skip_until = state.clock.now + 86400 * SKIPPED_DAYS[lot % len(SKIPPED_DAYS)]


def is_left_out(state: PartitionState, run: RunRow, old: UrlRow) -> bool:
    seed = state.first_seed(run)
    knows_its_shop = not seed.was_stopped and 0 < len(seed.leading_patterns) < MAX_PATTERNS
    if not old.is_barren or old.is_product or seed.seed.follow or not knows_its_shop:
        return False
    is_due = is_due_for_a_recheck(old, seed, state.clock.now)
    may_lead = pattern_of(old.url) in seed.leading_patterns or looks_like_a_listing(old.url)
    return not (is_due or may_lead) and old.basis == basis_of(state, run, old.url)


def _note_pattern(state: PartitionState, run: RunRow, row: UrlRow) -> None:
    seed = state.first_seed(run)
    if len(seed.leading_patterns) < MAX_PATTERNS and (pattern := pattern_of(row.url)) not in seed.leading_patterns:
        seed.leading_patterns.append(pattern)
        state.save(seed)


def _is_a_variation(state: PartitionState, run: RunRow, row: UrlRow) -> bool:
    shape = state.shapes[run.run_id].get(row.shape)
    return shape is not None and shape.kind in _VARIATIONS and not shape.products
