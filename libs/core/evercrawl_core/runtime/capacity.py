"""Bounds what one process works on at once, over all of its partitions."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager


class Capacity:
    """A semaphore whose size is a live setting."""

    def __init__(self, default: float, live_limit: Callable[[], float | None] = lambda: None) -> None:
        self._default = default
        self._live_limit = live_limit
        self.open = 0
        self._waiting: deque[asyncio.Future[None]] = deque()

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
                self.open -= 1
                self._grant()

    @property
    def limit(self) -> float:
        return self._live_limit() or self._default

    def _grant(self) -> None:
        while self._waiting and self.open < self.limit:
            if not (granted := self._waiting.popleft()).done():
                self.open += 1
                granted.set_result(None)
