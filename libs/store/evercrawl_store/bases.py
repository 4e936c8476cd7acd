"""What a host's pages share. A page that brings much that is new becomes a base, and later ones are deltas against all.

The bases form a chain, in which each is a delta against those before it. So a base costs no more than its page would.
"""

import asyncio
import hashlib
import json
import time
from collections.abc import Awaitable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from evercrawl_core.contracts.deltas import QuickPacker, expand, tight_delta
from evercrawl_core.errors import BadRecordError
from evercrawl_core.runtime.caches import DiskCache, MemoryCache
from evercrawl_core.runtime.concurrency import KeyedLocks, together
from evercrawl_store.cells import Cells
from evercrawl_store.tables import BASES, HOST_BASES, Backend, Key

NAME_BYTES = 16
NOVEL_SHARE, FOREIGN_SHARE = 1 / 8, 1 / 2  # a delta's size, against that of the whole page when it is packed
MIN_GAIN_BYTES = 200  # what a base costs in rows and names
MAX_BASES, FULL_BYTES = 12, 8 * 2**20
MAX_MISSES = 8  # foreign pages, less the others. Then a full chain gives way, as after a redesign
# A chain that has left the cache costs 4 ms a MiB to prepare again. Where hosts keep displacing each other,
# a lean one takes over, which gives up about a tenth of the gain.
MAX_PREPARATIONS, LEAN_BYTES, LEAN_SHARE = 16, 2 * 2**20, 1 / 3
CHAIN_SECONDS = 30 * 86400  # or a page would be kept for as long as its shop is crawled
RENEWAL_SECONDS = 3600  # a base that is in use was written no longer ago than this
MAX_HOSTS, PACKER_BYTES = 20_000, 64 * 2**20
_NEWEST = "newest"

Names = tuple[str, ...]


class MissingBaseError(Exception):
    """It has expired, or was purged."""


@dataclass
class _Chain:
    names: Names = ()
    size: int = 0
    since: float = field(default_factory=time.time)
    renewed_at: float = field(default_factory=time.time)
    is_lean: bool = False
    misses: int = 0
    preparations: int = 0

    @property
    def is_full(self) -> bool:
        return len(self.names) >= MAX_BASES or self.size >= (LEAN_BYTES if self.is_lean else FULL_BYTES)

    @property
    def is_too_costly(self) -> bool:
        return not self.is_lean and self.size > LEAN_BYTES and self.preparations >= MAX_PREPARATIONS

    def wants(self, delta: bytes, whole_size: int) -> bool:
        """Whether the page with this delta should become a base."""
        share = LEAN_SHARE if self.is_lean else NOVEL_SHARE
        return not self.is_full and len(delta) > whole_size * share + MIN_GAIN_BYTES


class Bases:
    """Writers that work at once may fork a chain. Each branch is valid, since a base's name fixes all before it."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._chains: MemoryCache[str, _Chain] = MemoryCache(MAX_HOSTS)
        self._packers: MemoryCache[Names, QuickPacker] = MemoryCache(PACKER_BYTES, lambda packer: packer.size)
        self._deltas = DiskCache()
        self._locks = KeyedLocks()
        self._working = asyncio.Semaphore(1)  # which bounds the memory
        self.joined = lru_cache(2)(self._read)

    async def delta_of(self, page: bytes, whole_size: int, owner: str, seconds: int) -> tuple[Names, bytes]:
        """The bases that it names are stored, and outlive a row that is now written for `seconds`."""
        host = f"{owner} {seconds}"  # so that no write shortens the life of a base
        seconds += 2 * RENEWAL_SECONDS
        async with self._locks.of([host]):
            try:
                chain = self._chains.get(host)
                if chain is None or abs(time.time() - chain.renewed_at) > RENEWAL_SECONDS:
                    chain = await self._renewed(host, await self._newest(host), seconds)
                return await self._pack(page, whole_size, host, chain, seconds)
            except (MissingBaseError, BadRecordError):
                return await self._extend(page, host, _Chain(), seconds)

    async def fetch_joined(self, names: Names) -> bytes:
        return _joined([await self._delta_named(name) for name in names])

    def purges(self, unless_written_after: int) -> Iterator[Awaitable[None]]:
        async def purge(key: Key, names: list[str]) -> None:
            await together(self._backend.delete(BASES, (name,), unless_written_after) for name in names)
            await self._backend.delete(HOST_BASES, key, unless_written_after)

        for row, cell in Cells(self._backend, HOST_BASES).scan():
            if cell.document and cell.stamp <= unless_written_after:
                yield purge((cell.document["host"], row), cell.document["names"])

    async def _pack(self, page: bytes, whole_size: int, host: str, chain: _Chain, seconds: int) -> tuple[Names, bytes]:
        if not chain.names:
            return await self._extend(page, host, chain, seconds)
        if chain.is_too_costly:
            return await self._extend(page, host, _Chain(is_lean=True), seconds)
        delta = (await self._packer(chain)).delta_of(page)
        is_foreign = len(delta) > whole_size * FOREIGN_SHARE
        chain.misses = chain.misses + 1 if is_foreign else max(chain.misses - 1, 0)
        if chain.is_full and chain.misses >= MAX_MISSES:
            return await self._extend(page, host, _Chain(is_lean=chain.is_lean), seconds)
        if not chain.wants(delta, whole_size):
            return chain.names, delta
        newest = await self._newest(host)
        if (newest.since, len(newest.names)) > (chain.since, len(chain.names)) and newest.names:  # another writer's
            chain = await self._renewed(host, newest, seconds)
            delta = (await self._packer(chain)).delta_of(page)
            if not chain.wants(delta, whole_size):
                return chain.names, delta
        return await self._extend(page, host, chain, seconds)

    async def _extend(self, page: bytes, host: str, chain: _Chain, seconds: int) -> tuple[Names, bytes]:
        earlier = [await self._delta_named(name) for name in chain.names]
        name = hashlib.sha256(json.dumps([host, chain.names]).encode() + page).hexdigest()[: 2 * NAME_BYTES]
        async with self._working:
            base, packer = await asyncio.to_thread(_appended, earlier, page)
        longer = replace(chain, names=(*chain.names, name), size=chain.size + len(page), misses=0)
        await self._write(host, longer, {name: base}, seconds)
        self._deltas.put(name, base)
        self._packers.discard(chain.names)
        self._chains.put(host, longer)
        return longer.names, self._packers.put(longer.names, packer).delta_of(page)

    async def _newest(self, host: str) -> _Chain:
        cell = await Cells(self._backend, HOST_BASES).fetch((host, _NEWEST))
        if not cell or not (stored := cell.document) or abs(time.time() - stored["since"]) > CHAIN_SECONDS:
            return _Chain()
        return _Chain(tuple(stored["names"]), stored["size"], stored["since"], is_lean=stored["is_lean"])

    async def _renewed(self, host: str, chain: _Chain, seconds: int) -> _Chain:
        if chain.names:
            await self._write(host, chain, {name: await self._delta_named(name) for name in chain.names}, seconds)
            self._chains.put(host, chain)
        return chain

    async def _write(self, host: str, chain: _Chain, bases: dict[str, bytes], seconds: int) -> None:
        """The chain also gets a row under its own name, by which a purge finds it once it is not the newest."""
        await together(self._backend.put(BASES, (name,), base, None, seconds) for name, base in bases.items())
        document = {
            "host": host,
            "names": chain.names,
            "size": chain.size,
            "since": chain.since,
            "is_lean": chain.is_lean,
        }
        rows = Cells(self._backend, HOST_BASES, seconds)
        await together(rows.put((host, row), document) for row in (chain.names[-1], _NEWEST))

    async def _packer(self, chain: _Chain) -> QuickPacker:
        if packer := self._packers.get(names := chain.names):
            return packer
        chain.preparations += 1
        async with self._working:
            deltas = [await self._delta_named(name) for name in names]
            return self._packers.put(names, await asyncio.to_thread(lambda: QuickPacker(_joined(deltas))))

    async def _delta_named(self, name: str) -> bytes:
        if delta := self._deltas.get(name):
            return delta
        if not (rows := await self._backend.fetch(BASES, (name,))):
            raise MissingBaseError(name)
        self._deltas.put(name, rows[0].value)
        return bytes(rows[0].value)

    def _read(self, names: Names) -> bytes:
        found = {row.name: row.value for row in self._backend.scan(BASES, [(name,) for name in names])}
        if missing := set(names) - found.keys():
            raise MissingBaseError(min(missing))
        return _joined([found[name] for name in names])


def _joined(deltas: list[bytes]) -> bytes:
    joined = b""
    for delta in deltas:
        joined += expand(delta, joined)
    return joined


def _appended(deltas: list[bytes], page: bytes) -> tuple[bytes, QuickPacker]:
    earlier = _joined(deltas)
    return tight_delta(page, earlier), QuickPacker(earlier + page)
