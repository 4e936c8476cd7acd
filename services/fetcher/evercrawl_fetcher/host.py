"""One host as the fetcher sees it: its pace and its connections, together."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import httpx

from evercrawl_core.stage import Tenure
from evercrawl_core.urls import host_of
from evercrawl_fetcher.address_guard import AddressGuard
from evercrawl_fetcher.capacity import Capacity
from evercrawl_fetcher.connections import Answer, Connections
from evercrawl_fetcher.failure import not_now
from evercrawl_fetcher.pace import Pace
from evercrawl_fetcher.statuses import failure_of

IDLE_SECONDS = 30


class Host:
    def __init__(self, tenure: Tenure, connections: Connections, capacity: Capacity) -> None:
        self.pace = Pace(tenure)
        self.connections = connections
        self._capacity = capacity
        self._visitors = 0
        self._needed_until = 0.0

    @property
    def is_idle(self) -> bool:
        return not self._visitors and not self.pace.is_held and time.monotonic() > self._needed_until

    @asynccontextmanager
    async def visit(
        self, url: str, interval: float, drop_after: float, limit_for: Callable[[httpx.Response], int]
    ) -> AsyncIterator[Answer]:
        """The turn lasts until the caller is done with the answer, so that a slow outbox slows the fetching."""

        async def trace(event: str, _details: object) -> None:
            if event.endswith("send_request_headers.started"):
                await self.pace.before_send(interval)
            elif event.endswith("send_request_headers.complete"):
                self.pace.after_send()

        self._visitors += 1
        try:
            await self.connections.addresses_of(url)  # a refused address need not wait for a turn
            async with self.pace.turn(interval), self._capacity.slot():
                if time.time() > drop_after:
                    raise not_now("the request is too old")
                answer = await self.connections.get(url, limit_for, trace)
                failure = failure_of(answer.status, answer.headers.get("retry-after"))
                if failure and failure.retry_after:
                    self.pace.hold(failure.retry_after)
                yield answer
        finally:
            self._visitors -= 1
            self._needed_until = time.monotonic() + interval + IDLE_SECONDS


class Hosts:
    """The hosts of one partition."""

    def __init__(self, tenure: Tenure, guard: AddressGuard, agent: str, capacity: Capacity) -> None:
        self._make: Callable[[], Host] = lambda: Host(tenure, Connections(guard, agent), capacity)
        self._hosts: dict[str, Host] = {}
        tenure.on_ending.append(self._turn_away_waiting)

    def of(self, url: str) -> Host:
        name = host_of(url)
        return self._hosts.get(name) or self._hosts.setdefault(name, self._make())

    async def close(self, *, only_idle: bool = False) -> None:
        closing = [self._hosts.pop(name) for name, host in list(self._hosts.items()) if host.is_idle or not only_idle]
        for host in closing:
            await host.connections.close()

    def _turn_away_waiting(self) -> None:
        for host in self._hosts.values():
            host.pace.turn_away_waiting()
