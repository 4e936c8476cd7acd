"""One host as the fetcher sees it: its pace and its connections, together."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.stage import Ownership
from evercrawl_core.web.urls import host_of
from evercrawl_fetcher.connections import Connections
from evercrawl_fetcher.dependencies import Dependencies
from evercrawl_fetcher.failure import not_now
from evercrawl_fetcher.http_messages import HttpRequest, HttpResponse
from evercrawl_fetcher.pace import Pace, PaceLimits
from evercrawl_fetcher.permits import Permit
from evercrawl_fetcher.statuses import failure_of

RENDERINGS = 3  # at once, so that one slow host cannot hold every page of the browser
IDLE_SECONDS = 30
PacesByPermit = WeakKeyDictionary[Permit, WeakSet[Pace]]  # where each run's requests have waited


class Host:
    def __init__(self, ownership: Ownership, dependencies: Dependencies, paces: PacesByPermit) -> None:
        self._paces = paces
        self.pace = Pace(ownership, dependencies.is_crowded)
        self.connections = Connections(dependencies.guard, dependencies.agent, dependencies.bodies)
        self.renderings = asyncio.Semaphore(RENDERINGS)
        self._dependencies = dependencies
        self._visitors = 0
        self._needed_until = 0.0

    @property
    def is_idle(self) -> bool:
        return not self._visitors and not self.pace.is_held and time.monotonic() > self._needed_until

    @asynccontextmanager
    async def visit(self, call: HttpRequest, limits: PaceLimits) -> AsyncIterator[HttpResponse]:
        """The turn lasts until the caller is done with the answer, so that a slow outbox slows the fetching."""
        asked_at = 0.0  # the shop, and not its proxy

        async def trace(event: str, details: dict[str, Any]) -> None:
            nonlocal asked_at
            if event.endswith("send_request_headers.started") and details["request"].method != b"CONNECT":
                await self.pace.before_send(limits)
                asked_at = time.time()
            elif event.endswith("send_request_headers.complete") and asked_at:
                self.pace.after_send()

        self._paces.setdefault(limits.permit, WeakSet()).add(self.pace)
        self._visitors += 1
        try:
            destination = await self.connections.destination_of(call)  # a refused address need not wait for a turn
            async with AsyncExitStack() as turn:
                due = await turn.enter_async_context(self.pace.turn(limits))
                if destination:
                    due += await self._dependencies.address_pace.wait(destination, limits.interval)
                await turn.enter_async_context(self._dependencies.capacity.slot())
                if time.time() > limits.drop_after:
                    raise not_now("the request is too old")
                metrics.LATENESS.observe(lateness := max(time.monotonic() - due, 0))
                with metrics.calling(metrics.Dependency.SHOPS):
                    answer = await self.connections.exchange(call, trace)
                answer = replace(answer, lateness=lateness, asked_at=asked_at)
                failure = failure_of(answer.status, answer.headers.get("retry-after"))
                if failure and failure.retry_after:
                    self.pace.hold(failure.retry_after)
                yield answer
        finally:
            self._visitors -= 1
            self._needed_until = time.monotonic() + limits.interval + IDLE_SECONDS


class Hosts:
    """The hosts of one partition."""

    def __init__(self, ownership: Ownership, dependencies: Dependencies) -> None:
        self._paces: PacesByPermit = WeakKeyDictionary()
        self._make: Callable[[], Host] = lambda: Host(ownership, dependencies, self._paces)
        self._hosts: dict[str, Host] = {}
        ownership.on_ending.append(self._reject_waiting)

    def of(self, url: str) -> Host:
        name = host_of(url)
        return self._hosts.get(name) or self._hosts.setdefault(name, self._make())

    async def close(self, *, only_idle: bool = False) -> None:
        closing = [self._hosts.pop(name) for name, host in list(self._hosts.items()) if host.is_idle or not only_idle]
        for host in closing:
            await host.connections.close()

    def hand_back(self, withdrawn: Permit) -> None:
        for pace in self._paces.pop(withdrawn, ()):
            pace.reject_waiting()

    def _reject_waiting(self) -> None:
        for host in self._hosts.values():
            host.pace.reject_waiting()
