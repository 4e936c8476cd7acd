"""A priority queue in which a key has one rank at a time."""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from typing import Generic, TypeVar

Key = TypeVar("Key", int, str)
Rank = TypeVar("Rank", float, tuple[float, ...])


class RankedKeys(Generic[Key, Rank]):
    def __init__(self) -> None:
        self._ranks: dict[Key, Rank] = {}
        self._heap: list[tuple[Rank, Key]] = []  # with the ranks that keys had before, which `take` skips

    def __bool__(self) -> bool:
        return bool(self._ranks)

    def put(self, key: Key, rank: Rank) -> None:
        if self._ranks.get(key) == rank:
            return
        self._ranks[key] = rank
        heappush(self._heap, (rank, key))
        if len(self._heap) > 2 * len(self._ranks) + 100:
            self._heap[:] = [(rank, key) for key, rank in self._ranks.items()]
            heapify(self._heap)

    def put_at_most(self, key: Key, rank: Rank) -> None:
        self.put(key, min(rank, self._ranks.get(key, rank)))

    def discard(self, key: Key) -> None:
        self._ranks.pop(key, None)

    def take(self, up_to: Rank | None = None) -> Iterator[Key]:
        """The lowest first. Each is removed as it is given, so a caller may stop early."""
        while self._heap and (up_to is None or self._heap[0][0] <= up_to):
            rank, key = heappop(self._heap)
            if self._ranks.get(key) == rank:
                del self._ranks[key]
                yield key
