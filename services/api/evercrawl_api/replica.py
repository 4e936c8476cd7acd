"""The API of a cluster: it reads Cassandra, and writes to Kafka."""

import asyncio
import threading
import time
from collections.abc import Sequence
from contextlib import closing, nullcontext
from functools import partial

from evercrawl_api.gateway import DryRun, Gateway
from evercrawl_api.server import answer_until
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.runtime.kafka.old_release import outlast_format_1
from evercrawl_core.runtime.replica import Replica
from evercrawl_core.runtime.settings import Settings
from evercrawl_store.cassandra import cassandra_store
from evercrawl_store.store import Store

KAFKA_SECONDS = 25
RECONNECT_SECONDS = 2


async def serve(replica: Replica, dry_run: DryRun) -> None:
    async def send(topic: Topic, records: Sequence[object]) -> None:
        try:
            async with asyncio.timeout(KAFKA_SECONDS):
                await asyncio.gather(*[replica.outbox.send(topic, record) for record in records])
        except TimeoutError:
            raise UnavailableError(
                f"Kafka did not take it within {KAFKA_SECONDS} s. It may yet arrive; send it again."
            ) from None

    async def declare_ready() -> None:
        """An old scheduler would drop a seed's new fields, and take `***` for a secret."""
        await outlast_format_1(replica.kafka, lambda: replica.is_stopping)
        replica.declare_ready()

    replica.settings.require("cassandra")
    connection = _Connection(replica.settings)
    gateway = Gateway(
        store=lambda: nullcontext(connection.store()),
        submit=partial(send, Topic.SEEDS),
        send=send,
        health=replica.health,
        shared_store=partial(asyncio.to_thread, connection.store),
        own_store=lambda: closing(cassandra_store(replica.settings)),
        dry_run=dry_run,
    )
    assert replica.listener
    readiness = asyncio.create_task(declare_ready())
    try:
        await answer_until(lambda: replica.is_stopping, gateway, replica.listener, replica.settings)
    finally:
        readiness.cancel()
        connection.close()


class _Connection:
    """Made at the first read, so that seeds are accepted while Cassandra is down."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._store: Store | None = None
        self._failure, self._rests_until = "", 0.0

    def store(self) -> Store:
        with self._lock:
            if self._store is None and time.monotonic() >= self._rests_until:
                try:
                    self._store = cassandra_store(self._settings, 1)
                except FatalError as error:
                    self._failure, self._rests_until = str(error), time.monotonic() + RECONNECT_SECONDS
            if self._store is None:
                raise UnavailableError(self._failure)
            return self._store

    def close(self) -> None:
        if self._store:
            self._store.close()
