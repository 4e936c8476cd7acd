"""Carries known products from run to run, and deletes other URLs. Cursors keep each transaction small."""

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.pages import STORED_COPY_SECONDS
from evercrawl_core.contracts.records.status import SeedState
from evercrawl_core.web.urls import host_of
from evercrawl_scheduler.discovery.kept_pages import fresh_copy
from evercrawl_scheduler.discovery.page_roles import is_due_for_a_recheck, is_skipped, is_wanted
from evercrawl_scheduler.discovery.product_pages import is_known_product, report_absence
from evercrawl_scheduler.frontier.admission import Admission
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import Priority, RunRow, SeedRow, UrlRow, UrlState


def recall(state: PartitionState, admission: Admission, run: RunRow, limit: int) -> int:
    """Admits the next of the products that earlier runs found. Returns how many rows it read."""
    cursor = run.recalls[0]
    rows = state.tables.urls_after(cursor.seed_number, cursor.after, limit)
    finder = cursor.seed_number
    for row in filter(is_known_product, rows):
        if row.finder is not None or _is_a_repeat_in(state, run, row):
            continue
        has_moved = row.is_product and row.final_url and host_of(row.final_url) != row.host
        if not is_wanted(row, state.options_of(run)):
            if not _is_in(state, run, row):  # as a seed's own page is, whatever its patterns say
                report_absence(state, run, row.final_url or row.url, Outcome.EXCLUDED)
        elif has_moved and row.final_url and not _is_in(state, run, row):
            state.delete(row)  # the shop has moved, and its old host may not answer for long
            admission.admit(run, row.final_url, Priority.KNOWN_PRODUCT, row.depth, finder=finder)
        else:
            priority = Priority.KNOWN_PRODUCT if row.is_product else Priority.LISTED
            admission.admit(run, row.url, priority, row.depth, finder=finder)
    if len(rows) < limit:
        run.recalls.pop(0)
    else:
        cursor.after = rows[-1].url_key
    state.save(run)
    return len(rows)


def report_skipped(state: PartitionState, run: RunRow, limit: int) -> int:
    """Names the next of the known products that a stopped run did not get to. Returns how many rows it read."""
    rows = state.tables.urls_after(run.seed_numbers[0], run.closing_from or "", limit)
    watched = state.options_of(run).watch
    for row in filter(is_known_product, rows):
        is_the_runs = not watched and row.finder in (None, *run.seed_numbers)
        if row.state != UrlState.DONE if row.run_id == run.run_id else is_the_runs:
            report_absence(state, run, row.final_url or row.url, Outcome.SKIPPED)
    run.closing_from = rows[-1].url_key if rows else run.closing_from
    state.save(run)
    return len(rows)


def sweep(state: PartitionState, seed: SeedRow, limit: int) -> int:
    """Deletes the next rows that the next run has no use for; of a removed seed, all. Returns how many it read."""
    is_removed = seed.state == SeedState.REMOVED
    if seed.sweep_from is None or (is_removed and state.run_of(seed)):
        return 0
    rows = state.tables.urls_after(seed.seed_number, seed.sweep_from, limit)
    for row in rows:
        if row.run_id not in state.runs and (is_removed or not _is_of_use(state, seed, row)):
            state.delete(row)
    seed.sweep_from = rows[-1].url_key if len(rows) == limit else None
    if is_removed and seed.sweep_from is None:
        state.delete(state.seeds.pop(seed.seed_number))
    else:
        state.save(seed)
    return len(rows)


def _is_in(state: PartitionState, run: RunRow, row: UrlRow) -> bool:
    """The run may have admitted it since it was read."""
    firsts = state.tables.url(run.seed_numbers[0], row.url_key)
    return firsts is not None and firsts.run_id == run.run_id


def _is_a_repeat_in(state: PartitionState, run: RunRow, row: UrlRow) -> bool:
    """The writer tells only a shared run's first seed which pages repeat a product."""
    firsts = state.tables.url(run.seed_numbers[0], row.url_key) if row.seed_number != run.seed_numbers[0] else None
    return firsts is not None and is_skipped(firsts)


def _is_of_use(state: PartitionState, seed: SeedRow, row: UrlRow) -> bool:
    if row.finder is not None and row.finder not in state.seeds:
        return False
    if is_skipped(row) or (row.is_barren and not row.is_by_page):
        return not is_due_for_a_recheck(row, seed, state.clock.now)
    awaits_its_role = row.verdict == Outcome.SAME_PRODUCT and row.run_id == seed.last_run_id
    was_named_lately = (row.is_listing or row.is_by_page) and state.clock.now - row.linked_at < STORED_COPY_SECONDS
    return is_known_product(row) or awaits_its_role or was_named_lately or bool(fresh_copy(row, state.clock.wall))
