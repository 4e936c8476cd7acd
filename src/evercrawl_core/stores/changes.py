"""The changes of offers, by time: of one site, or of all."""

from collections.abc import Iterator
from itertools import chain, takewhile

from evercrawl_core.records import Change
from evercrawl_core.stores.cells import Cells
from evercrawl_core.stores.documents import Document, change_document, write_stamp
from evercrawl_core.stores.shelves import Shelves
from evercrawl_core.stores.tables import BATCH, CHANGES, Backend

KEPT_SECONDS = 365 * 86400
ALL_SITES = "*"
_MINUTE = len("2027-01-31T23:59")


class Changes:
    def __init__(self, backend: Backend, shelves: Shelves) -> None:
        self._shelves = shelves
        self._cells = Cells(backend, CHANGES, KEPT_SECONDS)

    async def put(self, change: Change) -> None:
        document = change_document(change)
        minute, place = document["at"][:_MINUTE], f"{document['at']} {change.id}"
        for scope in (change.site, ALL_SITES):
            await self._shelves.add(f"changes {scope}", minute, KEPT_SECONDS)
            await self._cells.put((scope, minute, place), document, write_stamp(change.at))

    def between(
        self, site: str | None, start: str | None, end: str | None, *, newest_first: bool = False, batch: int = BATCH
    ) -> Iterator[tuple[str, Document]]:
        """With their places. A bound is a time, which sorts just before its changes, or a place, which is left out."""
        scope, (first, last) = site or ALL_SITES, (end, start) if newest_first else (start, end)

        def is_within(text: str) -> bool:
            return last is None or (text >= last[: len(text)] if newest_first else text <= last[: len(text)])

        own_minute = first and first[:_MINUTE]
        later = self._shelves.names(f"changes {scope}", own_minute, descending=newest_first)
        keys = ((scope, minute) for minute in takewhile(is_within, chain(filter(None, [own_minute]), later)))
        for place, cell in self._cells.scan(keys, after=first, descending=newest_first, batch=batch):
            if not is_within(place):
                return
            if cell.document and place != last:
                yield place, cell.document
