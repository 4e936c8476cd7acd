"""Keeps one host's pace: requests leave by priority, evenly spaced, a few at a time, and not during a hold."""

import asyncio
import heapq
import itertools
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from evercrawl_core.runtime.stage import Ownership
from evercrawl_fetcher.failure import FetchError, PartitionRevokedError, not_now
from evercrawl_fetcher.permits import Permit

MAX_CONCURRENCY = 32  # open requests to one host
CROWDED_CONCURRENCY = 2  # while the process is short of connections, so that hosts that hang cannot take them all
SLOW_ANSWER_SECONDS = 4  # a host that answers within this gets its full rate
TIMER_SLACK = 0.002  # lateness that the next request may make up, or no rate could pass the timer's resolution


@dataclass(frozen=True)
class PaceLimits:
    interval: float
    drop_after: float
    priority: int = 0
    permit: Permit = field(default_factory=Permit)


class Pace:
    def __init__(self, ownership: Ownership, is_crowded: Callable[[], bool]) -> None:
        self._is_crowded = is_crowded
        self._ownership = ownership
        self._waiting: list[tuple[int, int, asyncio.Future[float], PaceLimits]] = []  # a heap
        self._arrivals = itertools.count()
        self._active = 0
        self._turn_ended = asyncio.Event()
        # The last owner may have sent a request just before this ownership began.
        self._last_start = self._last_send = ownership.since
        self._sending = asyncio.Lock()
        self._hold_until = -math.inf
        self._timer: asyncio.TimerHandle | None = None
        self._timer_due = math.inf

    @property
    def is_held(self) -> bool:
        return time.monotonic() < self._hold_until

    @asynccontextmanager
    async def turn(self, limits: PaceLimits) -> AsyncIterator[float]:
        """Gives the moment at which it fell due. Raises "not now" for what should go back to the scheduler."""
        self._check(limits)
        granted: asyncio.Future[float] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (-limits.priority, next(self._arrivals), granted, limits))
        try:
            self._grant()
            yield await granted
        finally:
            if granted.done() and not granted.cancelled() and not granted.exception():
                self._active -= 1
                self._turn_ended.set()
                self._grant()

    async def before_send(self, limits: PaceLimits) -> None:
        """Connecting takes uneven time, so the spacing is enforced again where the shop will see it."""
        try:
            async with self._sending:
                while (wait := self._last_send + limits.interval - time.monotonic()) > 0:
                    await asyncio.sleep(max(wait, 0.001))
                self._check(limits)
                if not self._ownership.is_confirmed:
                    raise not_now("the fetcher has lost touch with its group")
                self._last_send = max(self._last_send + limits.interval, time.monotonic() - TIMER_SLACK)
        finally:
            self._grant()

    def after_send(self) -> None:
        self._last_send = max(self._last_send, time.monotonic() - TIMER_SLACK)

    async def until_quiet(self) -> None:
        while self._active:
            self._turn_ended.clear()
            await self._turn_ended.wait()

    def hold(self, seconds: float) -> None:
        self._hold_until = max(self._hold_until, time.monotonic() + seconds)
        self.reject_waiting()

    def reject_waiting(self) -> None:
        """Fails the waiting requests that may no longer be sent."""
        for _, _, granted, limits in self._waiting:
            if not granted.done() and (refusal := self._refusal(limits)):
                granted.set_exception(refusal)
        self._grant()

    def _refusal(self, limits: PaceLimits) -> FetchError | None:
        if limits.permit.is_withdrawn:
            return not_now("the scheduler has withdrawn it")
        if (left := self._hold_until - time.monotonic()) > 0:
            return not_now("the host is on hold", left)
        return PartitionRevokedError() if self._ownership.is_ending else None

    def _check(self, limits: PaceLimits) -> None:
        if refusal := self._refusal(limits):
            raise refusal

    def _grant(self) -> None:
        while self._waiting and not self._sending.locked():
            granted, interval = self._waiting[0][2], self._waiting[0][3].interval
            if granted.done():
                heapq.heappop(self._waiting)
                continue
            if self._active >= min(
                math.ceil(SLOW_ANSWER_SECONDS / interval),
                CROWDED_CONCURRENCY if self._is_crowded() else MAX_CONCURRENCY,
            ):
                return
            now = time.monotonic()
            wait = self._last_start + interval - now if self._ownership.is_confirmed else 0.2
            if wait > 0:
                if self._timer is None:
                    self._timer = asyncio.get_running_loop().call_later(min(max(wait, 0.001), 1), self._on_timer)
                    self._timer_due = now + wait
                return
            self._last_start = max(self._last_start + interval, now - TIMER_SLACK)
            self._active += 1
            heapq.heappop(self._waiting)
            granted.set_result(min(self._timer_due, now))
            self._timer_due = math.inf

    def _on_timer(self) -> None:
        self._timer = None
        self._grant()
        if self._timer is None:
            self._timer_due = math.inf
