"""Bounds the fetches that one process has open, over all of its hosts."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

DEFAULT_CONCURRENCY = 1000
MIN_TO_RESERVE = 100


class Capacity:
    """A semaphore whose size is a live setting. Half is kept from hosts that have several open, as hanging ones do."""

    def __init__(self, live_limit: Callable[[], float | None] = lambda: None) -> None:
        self._live_limit = live_limit
        self._open = 0
        self._waiting: dict[bool, deque[asyncio.Future[None]]] = {False: deque(), True: deque()}

    @asynccontextmanager
    async def slot(self, *, is_one_of_many: bool) -> AsyncIterator[None]:
        granted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting[is_one_of_many].append(granted)
        try:
            self._grant()
            await granted
            yield
        finally:
            if granted.done() and not granted.cancelled():
                self._open -= 1
                self._grant()

    def _grant(self) -> None:
        limit = self._live_limit() or DEFAULT_CONCURRENCY
        for is_one_of_many, waiting in self._waiting.items():
            while waiting and self._open < (limit / 2 if is_one_of_many and limit >= MIN_TO_RESERVE else limit):
                if not (granted := waiting.popleft()).done():
                    self._open += 1
                    granted.set_result(None)
