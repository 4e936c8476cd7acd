"""Settings that change while services run, kept in a Redis of their own. The crawl never waits for it."""

import asyncio
import math

import redis

from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.redis_servers import RedisServer

CONCURRENCY_PREFIX = "concurrency:"
RATE_PREFIX = "rate:"
REFRESH_SECONDS = 2


class LiveSettings:
    def __init__(self, server: RedisServer | None, namespace: str) -> None:
        self._key = f"{namespace}:settings"
        self._server = server
        self._client = server.client() if server else None
        self.values: dict[str, float] = {}

    def rate_of(self, host: str) -> float | None:
        return self.values.get(RATE_PREFIX + host)

    def concurrency_of(self, service: str) -> float | None:
        return self.values.get(CONCURRENCY_PREFIX + service)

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
        while self._server:
            try:
                with metrics.calling(metrics.Dependency.CONFIG_REDIS):
                    await asyncio.to_thread(self.refresh)
                was_down = False
            except redis.RedisError as error:
                if not was_down:
                    log.warning(
                        "live settings are out of reach; keeping the last values", cause=self._server.in_words(error)
                    )
                was_down = True
            await asyncio.sleep(REFRESH_SECONDS)
