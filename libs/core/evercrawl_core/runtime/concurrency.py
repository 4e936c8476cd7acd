"""Doing things at once, and in turn."""

import asyncio
import inspect
from collections import defaultdict, deque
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
        self._lines: defaultdict[Hashable, deque[asyncio.Event]] = defaultdict(deque)

    @asynccontextmanager
    async def of(self, keys: Iterable[Hashable]) -> AsyncIterator[None]:
        lines, moved_up = {key: self._lines[key] for key in keys}, asyncio.Event()
        for line in lines.values():
            line.append(moved_up)
        try:
            for line in lines.values():
                while line[0] is not moved_up:
                    moved_up.clear()
                    await moved_up.wait()
            yield
        finally:
            for key, line in lines.items():
                line.remove(moved_up)  # from the middle, if it was cancelled while it waited
                if line:
                    line[0].set()
                else:
                    del self._lines[key]
