"""Bounds the fetches that one process has open, over all of its hosts."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

DEFAULT_CONCURRENCY = 1000
MIN_TO_RESERVE = 100


class Capacity:
    """A semaphore whose size is a live setting."""

    def __init__(self, live_limit: Callable[[], float | None] = lambda: None) -> None:
        self._live_limit = live_limit
        self._open = 0
        self._waiting: deque[asyncio.Future[None]] = deque()

    def is_crowded(self) -> bool:
        """Then a host gets only a few fetches, or those that hang would soon hold them all."""
        return self._limit >= MIN_TO_RESERVE and self._open >= self._limit / 2

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        granted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.append(granted)
        try:
            self._grant()
            await granted
            yield
        finally:
            if granted.done() and not granted.cancelled():
                self._open -= 1
                self._grant()

    @property
    def _limit(self) -> float:
        return self._live_limit() or DEFAULT_CONCURRENCY

    def _grant(self) -> None:
        while self._waiting and self._open < self._limit:
            if not (granted := self._waiting.popleft()).done():
                self._open += 1
                granted.set_result(None)
