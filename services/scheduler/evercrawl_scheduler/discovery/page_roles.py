"""Applies the writer's page roles: a product's own page is always requested, and pages that repeat it seldom."""

from evercrawl_core.contracts.records.frontier import PageRole
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import SeedState
from evercrawl_core.seeds.request_options import link_rules_of
from evercrawl_core.web.patterns import why_excluded
from evercrawl_core.web.urls import host_of, url_key
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import Priority, SeedRow, UrlRow, UrlState

# A repeat is forgotten after so many runs or days, and looked at again if it is still linked.
# The runs vary by URL, so that a shop's repeats do not all return in the same run.
SKIPPED_RUNS, SKIPPED_SECONDS = range(10, 20), 30 * 86400
MAX_FINDS = 2  # a page that is the first to link more products is a listing, whatever it repeats


def is_skipped(row: UrlRow) -> bool:
    return bool(row.repeats) and row.finds <= MAX_FINDS


def is_due_for_a_recheck(row: UrlRow, seed: SeedRow, now: float) -> bool:
    return seed.runs >= row.skip_until_run or now >= row.skip_until


def is_wanted(row: UrlRow, seed: Seed) -> bool:
    """Whether the seed's current depth limit and patterns allow it."""
    is_near = seed.max_depth is None or 0 < row.depth <= seed.max_depth
    return is_near and not why_excluded(link_rules_of(seed), row.url)


def keep_as_product(state: PartitionState, seed: SeedRow, url: str) -> UrlRow:
    """The writer names a shared run's first seed, but it is the page's finder that will request it."""
    row = _as_product(state, seed, url)
    if row.finder is not None and (finder := state.seeds.get(row.finder)) and finder.state != SeedState.REMOVED:
        copy = _as_product(state, finder, url)
        copy.finder, copy.depth = None, copy.depth or row.depth
        state.save(copy)
    return row


def _as_product(state: PartitionState, seed: SeedRow, url: str) -> UrlRow:
    key = url_key(url, seed.seed.ignore_params)
    row = state.row_of(seed, url) or UrlRow(
        seed.seed_number, key, url, host_of(url), "", UrlState.DONE, Priority.LINK, 0
    )
    row.is_product, row.misses, row.repeats = True, 0, ""
    state.save(row)
    return row


def skip_repeat(state: PartitionState, seed: SeedRow, role: PageRole, own_url: str) -> None:
    """Leaves a page out of the next runs, provided that this seed requests the product's own page."""
    row, own = state.row_of(seed, role.url), state.row_of(seed, own_url)
    if not row or not own or row.url_key == own.url_key or row.run_id != role.run_id or row.priority == Priority.SEED:
        return
    if own.misses or not (own.priority == Priority.SEED or is_wanted(own, seed.seed)):
        return
    keep_as_product(state, seed, own_url)
    row.repeats, row.may_differ = own.url_key, role.may_differ
    row.skip_until_run = seed.runs + SKIPPED_RUNS[int(row.url_key, 16) % len(SKIPPED_RUNS)]
    row.skip_until = state.clock.now + SKIPPED_SECONDS
    state.save(row)
