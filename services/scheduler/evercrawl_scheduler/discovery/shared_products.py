"""Tells whose product is whose in a run of several seeds, so that each seed alone requests only its own.

The run's URLs are all stored under its first seed. One that another seed led to names that seed as its `finder`, and
the finder keeps a copy of it.
"""

from dataclasses import replace

from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import RunRow, UrlRow


def finder_of(run: RunRow, old: UrlRow | None, finder: int) -> int | None:
    """None for the first seed, which keeps the products that it knew."""
    is_its_own = old is not None and old.finder is None and (old.is_product or old.misses > 0)
    return None if is_its_own or finder == run.seed_numbers[0] else finder


def copy_to_other_seeds(state: PartitionState, run: RunRow, row: UrlRow) -> None:
    """Call it once the URL is done. A copy belongs to no run."""
    for seed_number in run.seed_numbers[1:]:
        old, is_finder = state.tables.url(seed_number, row.url_key), seed_number == row.finder
        if old and not is_finder and (old.finder is not None or old.repeats):
            continue
        if old or (is_finder and (row.is_product or row.misses)):
            state.save(replace(row, seed_number=seed_number, run_id="", finder=None))
