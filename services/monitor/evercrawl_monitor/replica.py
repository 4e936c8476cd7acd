"""A replica of the monitor: it keeps reading each source of its gauges."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, aclosing, closing, suppress
from importlib.util import find_spec

from prometheus_client import REGISTRY

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.kafka.installation import CONNECT_SECONDS, reach
from evercrawl_core.runtime.replica import Replica
from evercrawl_monitor.gauges import Gauges, Values
from evercrawl_monitor.lag_watch import LagWatch
from evercrawl_monitor.server_watch import ServerWatch

READING_SECONDS = 3
STOP_SECONDS = 10


async def serve(replica: Replica) -> None:
    if find_spec("faust") is None:
        raise FatalError("The monitor needs an extra: install evercrawl with [monitor].")
    from evercrawl_monitor.stream import SiteStream

    kafka, gauges = replica.kafka, Gauges()
    REGISTRY.register(gauges)
    status = reach(kafka, CONNECT_SECONDS).topics[kafka.name(Topic.STATUS)]
    stream = SiteStream(replica, replication=len(status.partitions[0].replicas))

    async def sites() -> dict[str, Values]:
        return stream.readings()

    async def keep_reading(source: str, read: Callable[[], Awaitable[dict[str, Values]]]) -> None:
        while not replica.is_stopping:
            gauges.publish(source, await read())
            await asyncio.sleep(READING_SECONDS)

    async with AsyncExitStack() as watches:
        lag = await watches.enter_async_context(aclosing(LagWatch(kafka)))
        servers = watches.enter_context(closing(ServerWatch(replica.settings)))
        # Each has a task of its own, so that a server that hangs hides nothing else.
        sources: dict[str, Callable[[], Awaitable[dict[str, Values]]]] = {
            "lag": lag.readings,
            "redis": lambda: asyncio.to_thread(servers.redis_readings, stream.open_runs()),
            "cassandra": lambda: asyncio.to_thread(servers.cassandra_readings),
            "archive": lambda: asyncio.to_thread(servers.archive_readings),
            "sites": sites,
        }
        readers = [asyncio.create_task(keep_reading(*source)) for source in sources.items()]
        following = asyncio.create_task(stream.run())
        replica.declare_ready()
        done, _ = await asyncio.wait([following, *readers], return_when=asyncio.FIRST_COMPLETED)
        replica.stop()
        following.cancel()
        with suppress(TimeoutError):
            await asyncio.wait_for(stream.stop(), STOP_SECONDS)
        for reader in readers:
            reader.cancel()
        await asyncio.wait(readers)
        await asyncio.gather(*done)
