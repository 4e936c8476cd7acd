"""Whether the Redis servers and the Cassandra nodes answer, how full the Bloom filters are, and the archive's age."""

import time
from typing import Any

from redis import RedisError

from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.logs import warn_rarely
from evercrawl_core.runtime.redis_servers import REDIS_NAMES, RedisServer, bloom_key
from evercrawl_core.runtime.settings import Settings
from evercrawl_monitor.gauges import Values, worst
from evercrawl_monitor.site_readings import OpenRun
from evercrawl_store.cassandra import cassandra_store
from evercrawl_store.cassandra_reconnect import ReconnectingSession
from evercrawl_store.cassandra_session import nodes_down
from evercrawl_store.store import Store


class ServerWatch:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        servers = {name: RedisServer.of(settings, name) for name in REDIS_NAMES}
        self._redis: dict[str, Any] = {name: server.client() for name, server in servers.items() if server}
        self._cassandra: ReconnectingSession | None = None
        self._store: Store | None = None

    def redis_readings(self, runs: list[OpenRun]) -> dict[str, Values]:
        up: dict[tuple[str, ...], float] = {}
        items: list[int] = []
        namespace = self._settings.namespace
        for name, client in self._redis.items():
            try:
                with client.pipeline(transaction=False) as calls:
                    calls.ping()
                    for run in runs if name == "redis" else ():
                        calls.execute_command("BF.CARD", bloom_key(namespace, run.run_id))
                    items += calls.execute()[1:]
                up[name,] = 1
            except RedisError:
                up[name,] = 0
        ratios = ((run.site, count / run.usual_urls) for count, run in zip(items, runs, strict=False))
        return {"redis_up": up, "bloom_items": sum(items), "site_bloom_ratio": worst(ratios)}

    def cassandra_readings(self) -> dict[str, Values]:
        if self._settings.cassandra is None:
            return {}
        try:
            self._cassandra = self._cassandra or ReconnectingSession(self._settings, 0)
        except FatalError as error:
            warn_rarely("Cassandra is out of reach", cause=str(error))
            return {"cassandra_nodes_down": self._settings.cassandra.count(",") + 1}
        return {"cassandra_nodes_down": nodes_down(self._cassandra.session)}

    def archive_readings(self) -> dict[str, Values]:
        """Empty for an installation that has never tried to archive."""
        try:
            self._store = self._store or cassandra_store(self._settings, 0)
            whole_until = self._store.archive_marks.whole_until()
        except FatalError:
            return {}  # the nodes' own reading tells
        return {} if whole_until is None else {"archive_age_seconds": time.time() - whole_until}

    def close(self) -> None:
        if self._store:
            self._store.close()
        if self._cassandra:
            self._cassandra.close()
