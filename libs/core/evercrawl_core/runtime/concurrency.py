"""Doing things at once, and in turn."""

import asyncio
import inspect
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Hashable, Iterable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
AT_ONCE = 32
NOTHING_WAITS = ContextVar("nothing_waits", default=False)  # as with SQLite, where tasks would only cost time


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """Unlike `gather`, it leaves nothing running behind a failure, where a retry would meet it."""
    waiting = list(work)
    if len(waiting) < 2:
        return [await one for one in waiting]
    if NOTHING_WAITS.get():
        return await _in_turn(waiting)
    results = await asyncio.gather(*waiting, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results  # type: ignore[return-value]


async def _in_turn(waiting: list[Awaitable[T]]) -> list[T]:
    try:
        return [await one for one in waiting]
    finally:
        for one in filter(inspect.iscoroutine, waiting):
            one.close()  # those behind a failure


async def for_each(
    items: AsyncIterable[T] | Iterable[T], handle: Callable[[T], Awaitable[object]], at_once: int = AT_ONCE
) -> int:
    """A few at a time, started in their order. Returns how many there were."""
    batch: list[T] = []
    count = 0
    async for item in items if isinstance(items, AsyncIterable) else _as_async(items):
        count += 1
        batch.append(item)
        if len(batch) == at_once:
            await together(map(handle, batch))
            batch = []
    await together(map(handle, batch))
    return count


async def _as_async(items: Iterable[T]) -> AsyncIterator[T]:
    for item in items:
        yield item


class KeyedLocks:
    """Locks by key. Callers that share a key go in the order in which they came."""

    def __init__(self) -> None:
        self._last: dict[Hashable, asyncio.Event] = {}

    @asynccontextmanager
    async def of(self, keys: Iterable[Hashable]) -> AsyncIterator[None]:
        own, done = set(keys), asyncio.Event()
        earlier = {self._last[key] for key in own if key in self._last}
        self._last.update(dict.fromkeys(own, done))
        try:
            for event in earlier:
                await event.wait()
            yield
        finally:
            done.set()
            for key in own:
                if self._last.get(key) is done:
                    del self._last[key]
