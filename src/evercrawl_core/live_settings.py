"""Settings that change while services run, kept in a Redis of their own. The crawl never waits for it."""

import asyncio
import math

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from evercrawl_core import metrics
from evercrawl_core.logs import log

FETCHER_CONCURRENCY = "fetcher-concurrency"
RATE_PREFIX = "rate:"
REFRESH_SECONDS = 2


class LiveSettings:
    def __init__(self, url: str | None, namespace: str) -> None:
        self._key = f"{namespace}:settings"
        self._client = (
            redis.Redis.from_url(url, socket_timeout=1, socket_connect_timeout=1, retry=Retry(NoBackoff(), 1))
            if url
            else None
        )
        self.values: dict[str, float] = {}

    def rate_of(self, host: str) -> float | None:
        return self.values.get(RATE_PREFIX + host)

    def refresh(self) -> None:
        assert self._client
        values = {}
        for name, text in self._client.hgetall(self._key).items():
            try:
                if 0 < float(text) < math.inf:
                    values[bytes(name).decode()] = float(text)  # type: ignore[arg-type]
            except ValueError:
                continue  # written by hand, and wrongly: the seed's value stands
        self.values = values

    def change(self, name: str, value: float | None) -> None:
        assert self._client
        if value is None:
            self._client.hdel(self._key, name)
        else:
            self._client.hset(self._key, name, str(value))

    async def follow(self) -> None:
        """While Redis is down, the last values stand."""
        was_down = False
        while self._client:
            try:
                await asyncio.to_thread(self.refresh)
                was_down = False
            except redis.RedisError as error:
                metrics.REDIS_FAILURES.labels("config").inc()
                if not was_down:
                    log.warning("live settings are out of reach; keeping the last values", cause=str(error))
                was_down = True
            await asyncio.sleep(REFRESH_SECONDS)
