"""The seeds that wait for a run, in the order in which they get one."""

from collections.abc import Iterator

from evercrawl_scheduler.frontier.requests import priority_of
from evercrawl_scheduler.seeds.registry import due_since
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.ranked_keys import RankedKeys
from evercrawl_scheduler.state.rows import SeedRow


class DueSeeds:
    def __init__(self, state: PartitionState) -> None:
        self._state = state
        self._planned = RankedKeys[int, float]()  # by the wall clock
        self._due = RankedKeys[int, tuple[float, ...]]()

    def note(self, seed_number: int, not_before: float = 0.0) -> None:
        """Call it when the seed has changed, or its run has ended."""
        self._due.discard(seed_number)
        row = self._state.seeds.get(seed_number)
        if row and (tick := due_since(row)) is not None and not self._state.run_of(row):
            self._planned.put(seed_number, max(tick, not_before))
        else:
            self._planned.discard(seed_number)

    def take(self, wall: float) -> Iterator[tuple[SeedRow, float]]:
        """Each with its tick. A seed that was given comes again only once it is noted."""
        for seed_number in self._planned.take(wall):
            row = self._state.seeds[seed_number]
            self._due.put(seed_number, (-priority_of(row.seed), due_since(row) or 0.0))
        for seed_number in self._due.take():
            row = self._state.seeds[seed_number]
            yield row, due_since(row) or 0.0
