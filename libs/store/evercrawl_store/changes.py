"""The changes of offers, of one site or of all: by their time, and in the order in which they were stored."""

import asyncio
import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from decimal import Decimal
from itertools import chain, islice, takewhile

from evercrawl_core.catalog.comparing import percent_between
from evercrawl_core.contracts.records.price_changes import Change
from evercrawl_core.runtime.concurrency import together
from evercrawl_store.cells import Cells
from evercrawl_store.change_log import ChangeLog
from evercrawl_store.cursors import cursor_at, cursor_before_the_log, end_of, place_before_the_log, slot_of
from evercrawl_store.documents import Document, change_document, rfc3339, write_stamp
from evercrawl_store.partition_index import PartitionIndex
from evercrawl_store.tables import BATCH, CHANGES, Backend, Key

KEPT_SECONDS = 365 * 86400
ALL_SITES = "*"
MAX_IN_A_SLOT = 200
READ_AT_ONCE = 32
_MINUTE = len("2027-01-31T23:59")
_SINCE_FORMAT_2: Document = {
    **dict.fromkeys(("gtin", "brand", "percent", "product_id", "own_price", "own_currency", "currency_symbol")),
    "undercuts": False,
}

Places = Iterator[tuple[str, Document | None]]


class Changes:
    def __init__(self, backend: Backend, partitions: PartitionIndex) -> None:
        self._partitions = partitions
        self._cells = Cells(backend, CHANGES, KEPT_SECONDS)
        self._log = ChangeLog(backend, partitions)
        self._waiting: dict[str, Change] = {}  # by entry
        self._storing = asyncio.Lock()
        self.head = self._log.head
        self.fetch_head = self._log.fetch_head

    async def put(self, changes: list[Change]) -> None:
        """Those of callers that wait together share a slot of the log."""
        own = {_entry(change): change for change in changes}
        self._waiting |= own
        try:
            async with self._storing:
                while any(entry in self._waiting for entry in own):
                    batch = dict(islice(self._waiting.items(), MAX_IN_A_SLOT))
                    await self._store(batch)
                    self._forget(batch)
        finally:
            self._forget(own)

    def between(
        self, site: str | None, start: str | None, end: str | None, *, newest_first: bool = False, batch: int = BATCH
    ) -> Iterator[tuple[str, Document]]:
        """With their places. A bound is a time, which sorts just before its changes, or a place, which is left out."""
        scope, (first, last) = site or ALL_SITES, (end, start) if newest_first else (start, end)

        def is_within(text: str) -> bool:
            return last is None or (text >= last[: len(text)] if newest_first else text <= last[: len(text)])

        own_minute = first and first[:_MINUTE]
        later = self._partitions.names(f"changes {scope}", own_minute, descending=newest_first)
        keys = ((scope, minute) for minute in takewhile(is_within, chain(filter(None, [own_minute]), later)))
        for place, cell in self._cells.scan(keys, after=first, descending=newest_first, batch=batch):
            if not is_within(place):
                return
            if (change := cell.document) and place != last:
                yield place, _shown(change, change.get("cursor") or cursor_before_the_log(change["at"], change["id"]))

    def after(self, cursor: str, site: str | None, head: int) -> Places:
        """In the order of storing, up to the slot `head`. A change is None if it has expired."""
        if cursor < end_of(0):
            yield from self._before_the_log(cursor, site, newest_first=False)
        slots = takewhile(lambda slot: slot[0] <= head, self._log.slots(max(slot_of(cursor), 1), site))
        yield from self._documents(entry for entry in _entries(slots, site, 1) if entry[0] > cursor)

    async def fetch_after(self, cursor: str) -> tuple[list[Document], str]:
        """The read for services: the next few hundred changes at most, and the cursor to go on from."""
        entries: list[tuple[str, Key]] = []
        reached = cursor
        for slot in await self._log.fetch_few(slot_of(cursor) + (cursor == end_of(slot_of(cursor)))):
            entries += (entry for entry in _entries([slot], None, 1) if entry[0] > cursor)
            reached = end_of(slot[0])
            if len(entries) >= MAX_IN_A_SLOT:
                break
        cells = await together(self._cells.fetch(key) for _, key in entries)
        found = zip(entries, cells, strict=True)
        return [_shown(cell.document, place) for (place, _), cell in found if cell and cell.document], reached

    def before(self, cursor: str, site: str | None) -> Places:
        """The same, backwards."""
        slots = self._log.slots(slot_of(cursor), site, descending=True)
        yield from self._documents(entry for entry in _entries(slots, site, -1) if entry[0] < cursor)
        yield from self._before_the_log(cursor, site, newest_first=True)

    def _documents(self, entries: Iterator[tuple[str, Key]]) -> Places:
        while batch := list(islice(entries, READ_AT_ONCE)):
            found = dict(self._cells.scan(key for _, key in batch))
            for cursor, key in batch:
                cell = found.get(str(key[-1]))
                yield cursor, _shown(cell.document, cursor) if cell and cell.document else None

    def _forget(self, entries: Iterable[str]) -> None:
        for entry in entries:
            self._waiting.pop(entry, None)

    def _before_the_log(self, cursor: str, site: str | None, *, newest_first: bool) -> Places:
        """What format 1 stored. Later changes lie among these, and only mark how far it has got."""
        place = place_before_the_log(cursor)
        for _, change in self.between(
            site, *((None, place) if newest_first else (place, None)), newest_first=newest_first
        ):
            yield cursor_before_the_log(change["at"], change["id"]), None if slot_of(change["cursor"]) else change

    async def _store(self, changes: dict[str, Change]) -> None:
        """Rows go in before their slot, so a reader of the log finds them. Until then a cursor may be too low."""
        keys = [_key(ALL_SITES, *entry.rsplit(" ", 2)[1:]) for entry in changes]
        stored, head = await together(map(self._cells.fetch, keys)), await self._log.fetch_head()
        tried = [cell.document.get("cursor") for cell in stored if cell and cell.document]
        logged: dict[str, str] = {}
        if first := min(filter(None, tried), default=None):  # a replay
            async for slot, entries in self._log.fetch_slots(slot_of(first), head):
                logged |= {entry: cursor_at(slot, index) for index, entry in enumerate(entries) if entry in changes}
                if len(logged) == len(tried):
                    break
        await together(self._put_rows(changes[entry], cursor) for entry, cursor in logged.items())
        if new := [entry for entry in changes if entry not in logged]:
            await together(self._put_rows(changes[one], cursor_at(head + 1, index)) for index, one in enumerate(new))
            if (slot := await self._log.append(new, {changes[one].site for one in new}, head + 1)) != head + 1:
                await together(self._put_rows(changes[one], cursor_at(slot, index)) for index, one in enumerate(new))

    async def _put_rows(self, change: Change, cursor: str) -> None:
        document, stamp = change_document(change) | {"cursor": cursor}, write_stamp(change.at) + slot_of(cursor)
        for scope in (change.site, ALL_SITES):
            await self._partitions.add(f"changes {scope}", document["at"][:_MINUTE], KEPT_SECONDS)
            await self._cells.put(_key(scope, document["at"], change.id), document, stamp)


def is_selected(change: Document | None, kinds: Collection[str], since: str | None, until: str | None) -> bool:
    """No kinds means all kinds."""
    if change is None or (kinds and change["kind"] not in kinds):
        return False
    return bool((since or "") <= change["at"] < (until or "~"))


def has_moved(change: Document, direction: str | None, min_percent: float) -> bool:
    """From the prices themselves, since format 1 stored no percentage."""
    if not (direction or min_percent):
        return True
    old, new = change["old"] or {}, change["new"] or {}
    if change["kind"] != "price" or not (Decimal(old.get("price") or 0) and new.get("price")):
        return False
    if len({old["currency"], new["currency"]} - {None}) > 1:
        return False
    before, after = Decimal(old["price"]), Decimal(new["price"])
    is_that_way = direction in (None, "drop" if after < before else "rise")
    return is_that_way and abs(percent_between(before, after)) >= min_percent


def in_order_of_storing(changes: Iterable[Document]) -> Iterator[Document]:
    """They are sorted on disk, as there may be millions."""
    with closing(sqlite3.connect("")) as scratch:
        scratch.execute("CREATE TABLE changes (cursor TEXT, document TEXT)")
        scratch.executemany("INSERT INTO changes VALUES (?, ?)", ((one["cursor"], json.dumps(one)) for one in changes))
        yield from (json.loads(text) for (text,) in scratch.execute("SELECT document FROM changes ORDER BY cursor"))


def _shown(stored: Document, cursor: str) -> Document:
    missing = {name: value for name, value in _SINCE_FORMAT_2.items() if name not in stored}
    return stored | missing | {"cursor": cursor}


def _entries(slots: Iterable[tuple[int, list[str]]], site: str | None, step: int) -> Iterator[tuple[str, Key]]:
    for slot, entries in slots:
        for index, entry in list(enumerate(entries))[::step]:
            owner, at, change_id = entry.rsplit(" ", 2)
            if site in (None, owner):
                yield cursor_at(slot, index), _key(ALL_SITES, at, change_id)


def _entry(change: Change) -> str:
    return f"{change.site} {rfc3339(change.at)} {change.id}"


def _key(scope: str, at: str, change_id: str) -> Key:
    return scope, at[:_MINUTE], f"{at} {change_id}"
