"""Finds offers by a page, a code or a name that they have had. Nothing is ever removed, so a hit is only a hint."""

from collections.abc import Iterable

from evercrawl_store.cells import Cells
from evercrawl_store.partition_index import PartitionIndex
from evercrawl_store.tables import CLUES, Backend

_INDEXED_SITES = "indexed sites"


class ClueIndex:
    def __init__(self, backend: Backend, partitions: PartitionIndex) -> None:
        self._backend = backend
        self._cells = Cells(backend, CLUES)
        self._partitions = partitions

    async def put(self, site: str, clue: str, offer_id: str) -> None:
        await self._cells.put((site, clue, offer_id), {}, 1)

    async def offer_ids(self, site: str, clue: str) -> list[str]:
        return [offer_id async for offer_id, _ in self._cells.fetch_all((site, clue))]

    async def offer_ids_if_few(self, site: str, clue: str, most: int) -> list[str]:
        """Empty if there are more than `most`: so common a clue identifies nothing."""
        rows = await self._backend.fetch(CLUES, (site, clue), limit=most + 1)
        return [row.name for row in rows] if len(rows) <= most else []

    def offer_ids_of_any(self, site: str, clues: Iterable[str]) -> list[str]:
        """It blocks, so it is for commands, not services."""
        return sorted({row.name for row in self._backend.scan(CLUES, [(site, clue) for clue in clues])})

    def has_site(self, site: str) -> bool:
        return self._partitions.lists(_INDEXED_SITES, site)

    async def covers(self, site: str) -> bool:
        """False until the offers that format 1 stored are in it."""
        return await self._partitions.has(_INDEXED_SITES, site)

    async def mark_covered(self, site: str) -> None:
        await self._partitions.add(_INDEXED_SITES, site)
