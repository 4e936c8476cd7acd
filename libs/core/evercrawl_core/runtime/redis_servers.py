"""The two Redis servers. Every call to them is short, and the crawl goes on without an answer."""

from dataclasses import dataclass, field
from typing import Any, Literal

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.tls import STRICT_FORM

CALL_SECONDS = 1.0
MAX_CONNECTIONS = 8
RedisName = Literal["redis", "config_redis"]
REDIS_NAMES: tuple[RedisName, ...] = ("redis", "config_redis")


@dataclass(frozen=True)
class RedisServer:
    variable: str
    url: str = field(repr=False)
    options: dict[str, Any] = field(repr=False)

    @classmethod
    def of(cls, settings: Settings, name: RedisName) -> "RedisServer | None":
        if (url := getattr(settings, name)) is None:
            return None
        options = {
            "password": getattr(settings, f"{name}_password").get_secret_value() or None,
            "socket_timeout": CALL_SECONDS,
            "socket_connect_timeout": CALL_SECONDS,
            "max_connections": MAX_CONNECTIONS,
        }
        if url.startswith("rediss:"):
            options["ssl_exclude_verify_flags"] = [STRICT_FORM]
            if settings.redis_ca:
                options["ssl_ca_certs"] = str(settings.redis_ca)
        return cls(f"EVERCRAWL_{name.upper()}", url, options)

    def client(self) -> redis.Redis:
        return redis.Redis.from_url(self.url, retry=Retry(NoBackoff(), 1), **self.options)

    def in_words(self, error: Exception) -> str:
        if isinstance(error, redis.AuthenticationError):
            return f"The Redis of {self.variable} refused the login. Check {self.variable}_PASSWORD."
        return f"The Redis of {self.variable} failed: {error}"


def bloom_key(namespace: str, run_id: str) -> str:
    return f"{namespace}:bloom:{run_id}"
