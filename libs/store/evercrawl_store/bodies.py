"""The bytes of pages, by their digest. A body outlives each page that names it, and its bases outlive the body."""

import asyncio
import time
from collections.abc import Awaitable, Iterator
from contextlib import suppress
from typing import NamedTuple

from evercrawl_core.contracts.deltas import MAX_PAGE_BYTES, expand
from evercrawl_core.contracts.packing import MAX_SITEMAP_BYTES, pack, unpack, whole_size
from evercrawl_core.contracts.records.pages import STORED_COPY_SECONDS
from evercrawl_core.errors import BadRecordError
from evercrawl_store.bases import NAME_BYTES, Bases, MissingBaseError, Names
from evercrawl_store.tables import BODIES, PAGE_BODIES, Backend, Row

MIN_BYTES = 1024  # a smaller body is stored as it came
REUSE_SECONDS = STORED_COPY_SECONDS + 86400  # for so long after it is written, a 304 may name a body
BASE_USE_SECONDS = REUSE_SECONDS + 86400  # and a new page may need a base
INFLATED_AT_ONCE = 16
_MAGIC = b"EvB1"


class _Term(NamedTuple):
    """A body has a row for each, so that no write shortens the life that an earlier page counts on."""

    page_seconds: int
    reuse_seconds: int

    @classmethod
    def of(cls, row: Row) -> "_Term":
        return cls(*map(int, row.name.split("+")))

    def __str__(self) -> str:
        return f"{self.page_seconds}+{self.reuse_seconds}"


class Bodies:
    def __init__(self, backend: Backend, page_seconds: int) -> None:
        self._backend = backend
        self._page_seconds = page_seconds
        self._bases = Bases(backend)
        self._inflating = asyncio.Semaphore(INFLATED_AT_ONCE)

    async def put(self, digest: str, packed: bytes, owner: str, *, may_be_reused: bool) -> None:
        """Bodies with the same `owner` share their bases."""
        term = _Term(self._page_seconds, REUSE_SECONDS if may_be_reused else 0)
        seconds = sum(term) + 1  # it is written before its page, and must not expire first
        async with self._inflating:
            packed = await self._smallest(packed, owner, seconds)
        await self._backend.put(PAGE_BODIES, (digest, str(term)), packed, None, seconds)

    async def reuse(self, digest: str, owner: str) -> bool:
        """For a page that is about to name this body. Whether it is there.

        It is written again only if it would go too soon: the page is late, or pages are now kept for longer.
        """
        rows = await self._backend.fetch(PAGE_BODIES, (digest,))
        for row in rows:
            term = _Term.of(row)
            if term.page_seconds >= self._page_seconds and 0 < term.reuse_seconds > time.time() - row.stamp / 1e6:
                return True
        for row in rows or await self._backend.fetch(BODIES, (digest,)):
            with suppress(MissingBaseError, BadRecordError):
                names, stored = _split(row.value)
                packed = pack(expand(stored, await self._bases.fetch_joined(names))) if names else stored
                await self.put(digest, packed, owner, may_be_reused=True)
                return True
        return False

    def get(self, digest: str) -> bytes | None:
        """As the shop sent it. Raises BadRecordError if it is damaged."""
        for row in self._rows(digest):
            with suppress(MissingBaseError):
                names, stored = _split(row.value)
                return expand(stored, self._bases.joined(names)) if names else unpack(stored, MAX_SITEMAP_BYTES)
        return None

    def packed(self, digest: str) -> bytes | None:
        """For a `Page`. A damaged one fails when that is unpacked."""
        try:
            body = self.get(digest)
        except BadRecordError:
            return next((row.value for row in self._rows(digest)), None)
        return body and pack(body)

    async def purge(self, digest: str, horizon: float) -> float:
        """Unless a page stored after `horizon` may need it. Returns the horizon that it waits for, or else 0."""
        await self._backend.delete(BODIES, (digest,), _stamp(horizon))
        waits_for = 0.0
        for row in await self._backend.fetch(PAGE_BODIES, (digest,)):
            reuse_seconds = _Term.of(row).reuse_seconds
            if row.stamp > (stamp := _stamp(horizon - reuse_seconds)):
                waits_for = max(waits_for, row.stamp / 1e6 + reuse_seconds)
            else:
                await self._backend.delete(PAGE_BODIES, (digest, row.name), stamp)
        return waits_for

    def base_purges(self, horizon: float) -> Iterator[Awaitable[None]]:
        """Of the bases that no page needs that is stored after `horizon`."""
        return self._bases.purges(_stamp(horizon - BASE_USE_SECONDS))

    async def _smallest(self, packed: bytes, owner: str, seconds: int) -> bytes:
        if (size := whole_size(packed)) < MIN_BYTES or not (page := _inflated(packed)):
            return packed
        names, delta = await self._bases.delta_of(page, size, owner, seconds)
        return b"".join([_MAGIC, bytes([len(names)]), *map(bytes.fromhex, names), delta])

    def _rows(self, digest: str) -> Iterator[Row]:
        for table in (PAGE_BODIES, BODIES):  # format 1 has the second
            yield from self._backend.scan(table, [(digest,)])


def _inflated(packed: bytes) -> bytes | None:
    """None for what is too large for a delta, or broken. That is stored as it came."""
    try:
        return unpack(packed, MAX_PAGE_BYTES)
    except BadRecordError:
        return None


def _split(stored: bytes) -> tuple[Names, bytes]:
    if not stored.startswith(_MAGIC):
        return (), stored
    start = len(_MAGIC) + 1
    end = start + NAME_BYTES * int.from_bytes(stored[len(_MAGIC) : start])
    return tuple(stored[at : at + NAME_BYTES].hex() for at in range(start, end, NAME_BYTES)), stored[end:]


def _stamp(moment: float) -> int:
    return int(moment * 1e6)
