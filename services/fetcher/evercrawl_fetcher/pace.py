"""Keeps one host's pace: requests leave by priority, evenly spaced, a few at a time, and not during a hold."""

import asyncio
import heapq
import itertools
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from evercrawl_core.stage import Tenure
from evercrawl_fetcher.failure import FetchError, not_now

MAX_CONCURRENCY, FEW = 32, 2
SLOW_ANSWER_SECONDS = 4  # a host that answers within this gets its full rate
TIMER_SLACK = 0.002  # lateness that the next request may make up, or no rate could pass the timer's resolution


class Pace:
    def __init__(self, tenure: Tenure, is_crowded: Callable[[], bool]) -> None:
        self._is_crowded = is_crowded
        self._tenure = tenure
        self._waiting: list[tuple[int, int, asyncio.Future[None], float]] = []  # a heap
        self._arrivals = itertools.count()
        self._active = 0
        # The last owner may have sent a request just before this tenure began.
        self._last_start = self._last_send = tenure.since
        self._sending = asyncio.Lock()
        self._hold_until = -math.inf
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_held(self) -> bool:
        return time.monotonic() < self._hold_until

    @asynccontextmanager
    async def turn(self, interval: float, priority: int) -> AsyncIterator[None]:
        """Raises "not now" for a request that should go back to the scheduler."""
        self._check()
        granted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (-priority, next(self._arrivals), granted, interval))
        try:
            self._grant()
            await granted
            yield
        finally:
            if granted.done() and not granted.cancelled() and not granted.exception():
                self._active -= 1
                self._grant()

    async def before_send(self, interval: float) -> None:
        """Connecting takes uneven time, so the spacing is enforced again where the shop will see it."""
        try:
            async with self._sending:
                while (wait := self._last_send + interval - time.monotonic()) > 0:
                    await asyncio.sleep(max(wait, 0.001))
                self._check()
                if not self._tenure.is_confirmed:
                    raise not_now("the fetcher has lost touch with its group")
                self._last_send = max(self._last_send + interval, time.monotonic() - TIMER_SLACK)
        finally:
            self._grant()

    def after_send(self) -> None:
        self._last_send = max(self._last_send, time.monotonic() - TIMER_SLACK)

    def hold(self, seconds: float) -> None:
        self._hold_until = max(self._hold_until, time.monotonic() + seconds)
        self.turn_away_waiting()

    def turn_away_waiting(self) -> None:
        while self._waiting and (refusal := self._refusal()):
            granted = heapq.heappop(self._waiting)[2]
            if not granted.done():
                granted.set_exception(refusal)

    def _refusal(self) -> FetchError | None:
        if (left := self._hold_until - time.monotonic()) > 0:
            return not_now("the host is on hold", left)
        return not_now("the fetcher is giving up the partition") if self._tenure.is_ending else None

    def _check(self) -> None:
        if refusal := self._refusal():
            raise refusal

    def _grant(self) -> None:
        while self._waiting and not self._sending.locked():
            _, _, granted, interval = self._waiting[0]
            if granted.done():
                heapq.heappop(self._waiting)
                continue
            if self._active >= min(
                math.ceil(SLOW_ANSWER_SECONDS / interval), FEW if self._is_crowded() else MAX_CONCURRENCY
            ):
                return
            now = time.monotonic()
            wait = self._last_start + interval - now if self._tenure.is_confirmed else 0.2
            if wait > 0:
                if self._timer is None:
                    self._timer = asyncio.get_running_loop().call_later(min(max(wait, 0.001), 1), self._on_timer)
                return
            self._last_start = max(self._last_start + interval, now - TIMER_SLACK)
            self._active += 1
            heapq.heappop(self._waiting)
            granted.set_result(None)

    def _on_timer(self) -> None:
        self._timer = None
        self._grant()
