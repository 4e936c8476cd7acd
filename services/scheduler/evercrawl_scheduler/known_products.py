"""The rows that outlast a run. Both walks go by cursor, so that no transaction grows with a shop."""

from evercrawl_core.patterns import why_excluded
from evercrawl_core.records import SeedState
from evercrawl_core.seed_parts import link_rules_of
from evercrawl_scheduler.absences import needs_another_look
from evercrawl_scheduler.admission import Admission
from evercrawl_scheduler.requests import has_fresh_copy
from evercrawl_scheduler.rows import Priority, RunRow, SeedRow
from evercrawl_scheduler.state import State


def recall(state: State, admission: Admission, run: RunRow, limit: int) -> int:
    """Admits the next of the products that earlier runs found. Returns how many rows it read."""
    cursor = run.recalls[0]
    rows = state.tables.urls_after(cursor.backlog, cursor.after, limit)
    seed = state.options_of(run)
    for row in rows:
        is_wanted = not why_excluded(link_rules_of(seed), row.url) and (
            seed.max_depth is None or 0 < row.depth <= seed.max_depth
        )
        if is_wanted and (row.is_product or needs_another_look(row)):
            admission.admit(run, row.url, Priority.KNOWN_PRODUCT if row.is_product else Priority.LISTED, row.depth)
    if len(rows) < limit:
        run.recalls.pop(0)
    else:
        cursor.after = rows[-1].url_key
    state.save(run)
    return len(rows)


def sweep(state: State, seed: SeedRow, limit: int, now: float) -> int:
    """Deletes the next rows that the next run has no use for; of a removed seed, all. Returns how many it read."""
    is_removed = seed.state == SeedState.REMOVED
    if seed.sweep_from is None or (is_removed and state.run_of(seed)):
        return 0
    rows = state.tables.urls_after(seed.backlog, seed.sweep_from, limit)
    for row in rows:
        is_of_use = row.is_product or needs_another_look(row) or has_fresh_copy(row, now)
        if row.run_id not in state.runs and (is_removed or not is_of_use):
            state.delete(row)
    seed.sweep_from = rows[-1].url_key if len(rows) == limit else None
    if is_removed and seed.sweep_from is None:
        state.delete(state.seeds.pop(seed.backlog))
    else:
        state.save(seed)
    return len(rows)
