"""The rows that outlast a run. Both walks go by cursor, so that no transaction grows with a shop."""

from evercrawl_core.records import SeedState
from evercrawl_scheduler.backlog import Backlog
from evercrawl_scheduler.rows import Priority, RunRow, SeedRow
from evercrawl_scheduler.state import State


def recall(state: State, backlog: Backlog, run: RunRow, limit: int) -> int:
    """Admits the next of the products that earlier runs found. Returns how many rows it read."""
    cursor = run.recalls[0]
    rows = state.tables.urls_after(cursor.backlog, cursor.after, limit)
    for row in rows:
        if row.is_product:
            backlog.admit(run, row.url, Priority.KNOWN_PRODUCT)
    if len(rows) < limit:
        run.recalls.pop(0)
    else:
        cursor.after = rows[-1].url_key
    state.save(run)
    return len(rows)


def sweep(state: State, seed: SeedRow, limit: int) -> int:
    """Deletes the next rows of ended runs that hold no product; of a removed seed, all. Returns how many it read."""
    is_removed = seed.state == SeedState.REMOVED
    if seed.sweep_from is None or (is_removed and state.run_of(seed)):
        return 0
    rows = state.tables.urls_after(seed.backlog, seed.sweep_from, limit)
    for row in rows:
        if row.run_id not in state.runs and (is_removed or not row.is_product):
            state.delete(row)
    seed.sweep_from = rows[-1].url_key if len(rows) == limit else None
    if is_removed and seed.sweep_from is None:
        state.delete(state.seeds.pop(seed.backlog))
    else:
        state.save(seed)
    return len(rows)
