"""One RedisBloom filter for each run. It saves the scheduler work, and never holds the truth."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any

from redis import RedisError
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.redis_servers import MAX_CONNECTIONS, RedisServer, bloom_key

ERROR_RATE = 1e-7
FIRST_CAPACITY = 10_000  # it grows as needed
EXPIRY_SECONDS = 6 * 3600  # after the run's last new link
REST_SECONDS = 5.0
BATCH = 5000


class BloomFilters:
    """With Redis down, slow or emptied, every link counts as new."""

    def __init__(self, server: RedisServer, namespace: str) -> None:
        self._server = server
        self._redis = Redis.from_url(server.url, retry=Retry(NoBackoff(), 0), **server.options)
        self._namespace = namespace
        self._connections = asyncio.Semaphore(MAX_CONNECTIONS)
        self._resting_until = 0.0

    async def unseen(self, run_id: str, items: list[str]) -> list[str]:
        seen: list[int] = []
        for batch in _batches(items):
            answer = await self._try(lambda: self._redis.bf().mexists(self._key(run_id), *batch))  # noqa: B023
            seen += answer or [0] * len(batch)
        return [item for item, is_seen in zip(items, seen, strict=True) if not is_seen]

    async def mark(self, run_id: str, items: list[str]) -> None:
        for batch in _batches(items):
            await self._try(lambda: self._insert(self._key(run_id), batch))  # noqa: B023

    async def aclose(self) -> None:
        await self._redis.aclose()

    def _key(self, run_id: str) -> str:
        return bloom_key(self._namespace, run_id)

    async def _insert(self, key: str, items: list[str]) -> None:
        # BF.MADD would recreate a lost filter with an error of 1%. One transaction, so that none lacks an expiry.
        async with self._redis.pipeline() as pipeline:
            pipeline.execute_command("BF.INSERT", key, "CAPACITY", FIRST_CAPACITY, "ERROR", ERROR_RATE, "ITEMS", *items)
            pipeline.expire(key, EXPIRY_SECONDS)
            await pipeline.execute()

    async def _try(self, call: Callable[[], Awaitable[Any]]) -> Any:
        async with self._connections:
            if time.monotonic() < self._resting_until:
                return None
            try:
                with metrics.calling(metrics.Dependency.REDIS):
                    return await call()
            except (RedisError, OSError) as error:
                if time.monotonic() >= self._resting_until:
                    log.warning(
                        "RedisBloom is out of reach; passing links on unchecked", cause=self._server.in_words(error)
                    )
                self._resting_until = time.monotonic() + REST_SECONDS
                return None


def _batches(items: list[str]) -> list[list[str]]:
    return [items[start : start + BATCH] for start in range(0, len(items), BATCH)]
