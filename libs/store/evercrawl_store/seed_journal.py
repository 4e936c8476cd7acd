"""Names the seeds whose listing or last run has changed, so that the API need not read them all.

It is apart from the journal of offers, which a busy crawl makes a thousand times longer. A note follows its row: after
a crash between the two, the record is replayed.
"""

import asyncio
import json
from collections.abc import Collection, Mapping
from uuid import uuid4

from evercrawl_store.tables import JOURNAL, Backend

KEPT_SECONDS = 2 * 3600
_HEADS = "seed heads"


class SeedJournal:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._writer = f"seeds {uuid4().hex}"
        self._number = 0
        self._next: set[str] = set()  # callers that wait together share a row
        self._storing = asyncio.Lock()

    async def note(self, seed_ids: Collection[str]) -> None:
        if not seed_ids:
            return
        self._next.update(seed_ids)
        async with self._storing:
            batch, self._next = self._next, set()
            try:
                await self._store(batch)
            except BaseException:
                self._next |= batch  # for those that still wait
                raise

    def heads(self) -> dict[str, int]:
        """The last number of each writer."""
        return {row.name: row.stamp for row in self._backend.scan(JOURNAL, [(_HEADS,)])}

    def between(self, earlier: Mapping[str, int], heads: Mapping[str, int]) -> set[str]:
        """Perhaps with some later ones."""
        moved = (writer for writer, head in heads.items() if head > earlier.get(writer, 0))
        rows = (self._backend.scan(JOURNAL, [(writer,)], after=_name(earlier.get(writer, 0))) for writer in moved)
        return {seed_id for some in rows for row in some for seed_id in json.loads(row.value)}

    async def _store(self, seed_ids: set[str]) -> None:
        if seed_ids:
            self._number = number = self._number + 1
            text = json.dumps(sorted(seed_ids))
            await self._backend.put(JOURNAL, (self._writer, _name(number)), text, number, KEPT_SECONDS)
            await self._backend.put(JOURNAL, (_HEADS, self._writer), "{}", number, KEPT_SECONDS)


def _name(number: int) -> str:
    return f"{number:012}"
