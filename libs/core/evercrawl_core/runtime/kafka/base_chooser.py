"""Turns the bodies that a fetcher sends into deltas, each against a recent page of its host."""

import asyncio
import math
import time
import zlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from evercrawl_core.contracts.based_body import BasedBody, BasePlace
from evercrawl_core.contracts.deltas import MAX_PAGE_BYTES, QuickPacker
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import body_digest, unpack
from evercrawl_core.contracts.records.bases import Base
from evercrawl_core.contracts.records.requests import UrlKind
from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.errors import BadRecordError
from evercrawl_core.runtime.caches import DiskCache, MemoryCache
from evercrawl_core.runtime.concurrency import KeyedLocks
from evercrawl_core.web.urls import host_of

MIN_BYTES = 2048  # a smaller body would not repay the look-up of its base
MAX_BYTES = 2 * 2**20  # a dead letter must have room for a body and its base
BASE_SECONDS = 3600  # then another takes over, so that the topic can let go of it
POOR_SHARE = 1 / 4  # of the whole body
MAX_HOSTS, PACKER_BYTES = 20_000, 24 * 2**20
PACKING_AT_ONCE = 2


@dataclass
class _Host:
    place: BasePlace | None = None
    since: float = -math.inf
    misses: int = 0  # poor deltas, less good ones
    patience: int = 2


class BaseChooser:
    def __init__(self, publish: Callable[[Base], Awaitable[int]]) -> None:
        self._publish = publish
        self._hosts: MemoryCache[tuple[str, str | None], _Host] = MemoryCache(MAX_HOSTS)
        self._packers: MemoryCache[BasePlace, QuickPacker] = MemoryCache(PACKER_BYTES, lambda packer: packer.size)
        self._bases = DiskCache()
        self._locks = KeyedLocks()
        self._packing = asyncio.Semaphore(PACKING_AT_ONCE)

    async def smallest_body(self, response: Response) -> bytes:
        """A delta is made only once Kafka has its base."""
        whole, key = response.body, (host_of(response.url), response.hints.market)
        if not MIN_BYTES <= len(whole) <= MAX_BYTES or not _is_page(response):
            return whole
        if (host := self._hosts.get(key)) is None:
            self._hosts.put(key, _Host())  # its first page is mostly the home page, and may be the only one
            return whole
        try:
            async with self._locks.of([key]):
                if not (place := host.place) or not (base := self._base_of(host, place)):
                    place, base = await self._adopt(host, response), whole
            delta = await self._delta(whole, place, base)
        except BadRecordError:  # too large, or broken, which the raw-extractor reports
            return whole
        host.misses = host.misses + 1 if len(delta) > len(whole) * POOR_SHARE else max(host.misses - 1, 0)
        body = BasedBody(bytes.fromhex(body_digest(whole)), len(whole), place, b"", delta)
        return min(bytes(body), whole, key=len)

    def _base_of(self, host: _Host, place: BasePlace) -> QuickPacker | bytes | None:
        if abs(time.time() - host.since) > BASE_SECONDS:
            host.patience = _Host.patience
            return None
        if host.misses >= host.patience:
            return None
        return self._packers.get(place) or self._bases.get(str(place))

    async def _adopt(self, host: _Host, response: Response) -> BasePlace:
        async with self._packing:
            await asyncio.to_thread(unpack, response.body, MAX_PAGE_BYTES)  # a broken page must not become the base
        since = time.time()
        place = BasePlace(await self._publish(Base(response.url, response.body)), zlib.crc32(response.body))
        self._bases.put(str(place), response.body)
        if host.place:
            self._packers.discard(host.place)
        if host.misses >= host.patience:
            host.patience *= 2  # its pages may have little in common
        host.place, host.since, host.misses = place, since, 0
        return place

    async def _delta(self, whole: bytes, place: BasePlace, base: QuickPacker | bytes) -> bytes:
        async with self._packing:
            packer, delta = await asyncio.to_thread(_pack, whole, self._packers.get(place) or base)
        self._packers.put(place, packer)
        return delta


def _is_page(response: Response) -> bool:
    return response.kind in (UrlKind.PAGE, UrlKind.SEED) and response.report.outcome == Outcome.FETCHED


def _pack(whole: bytes, base: QuickPacker | bytes) -> tuple[QuickPacker, bytes]:
    packer = base if isinstance(base, QuickPacker) else QuickPacker(unpack(base))
    return packer, packer.delta_of(unpack(whole, MAX_PAGE_BYTES))
