"""Runs one service of the topology as a replica of a cluster, with Kafka for its topics and Cassandra as its store."""

from contextlib import AsyncExitStack, closing
from dataclasses import replace
from functools import partial

import uvloop

from evercrawl.topology import SERVICES
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.health import Health, listen_on, serve_health
from evercrawl_core.runtime.kafka.group_backlog import GroupBacklog
from evercrawl_core.runtime.kafka.old_release import outlast_format_1
from evercrawl_core.runtime.kafka.small_bodies import TOPICS_WITH_BODIES, SmallBodies
from evercrawl_core.runtime.replica import Replica, run_replica
from evercrawl_core.runtime.service import DeclaredOutbox, OwnLoopService, Resources, StageService
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.stage import Stage
from evercrawl_store.store import Store

GATHER_SECONDS = 0.2  # records that start together share their calls to Cassandra


def run_service(name: ServiceName, settings: Settings, host: str | None, port: int | None) -> None:
    (service,) = (one for one in SERVICES if one.name == name)
    health, listener = Health(), None
    if isinstance(service, OwnLoopService) and service.listen:
        listener = service.listen(host, port, settings)
    elif port is not None:
        serve_health(health, listener := listen_on(host or "0.0.0.0", port))
    serve = service.serve if isinstance(service, OwnLoopService) else partial(_consume, service)
    uvloop.run(run_replica(name, serve, settings, health, listener))


async def _consume(service: StageService, replica: Replica) -> None:
    async with AsyncExitStack() as cleanup:

        def open_store() -> Store:
            from evercrawl_store.cassandra import CONNECT_SECONDS, CassandraBackend  # few services need its driver

            backend = CassandraBackend(replica.settings, CONNECT_SECONDS)
            replica.is_cut_off = backend.is_cut_off
            return cleanup.enter_context(closing(Store(backend, replica.settings)))

        def backlog_of(other: ServiceName, topic: Topic) -> GroupBacklog:
            cleanup.push_async_callback((backlog := GroupBacklog(replica.kafka, other, topic)).aclose)
            return backlog

        bodies = SmallBodies(replica.kafka, replica.outbox, replica.decoder, makes_deltas=replica.settings.kafka_deltas)
        cleanup.callback(bodies.close)
        outbox = DeclaredOutbox(service, bodies)
        resources = Resources(replica.settings, outbox, cleanup, open_store, replica.live_concurrency, backlog_of)
        stages = await service.start(resources)
        if TOPICS_WITH_BODIES.intersection(service.reads):
            assert isinstance(stages, Stage)
            stages = replace(stages, handle=partial(bodies.handle, stages.handle))
        workers = replica.running(stages, bodies)
        gathers = service.writes_the_store or service.is_off_the_ring
        await outlast_format_1(replica.kafka, lambda: replica.is_stopping)
        await replica.consume(dict.fromkeys(service.reads, workers), GATHER_SECONDS if gathers else 0)
