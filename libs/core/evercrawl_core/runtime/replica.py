"""One process of one service in a cluster: its Kafka clients, its health, and how it stops."""

import asyncio
import math
import os
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.capacity import Capacity
from evercrawl_core.runtime.health import Health
from evercrawl_core.runtime.identity import Identity
from evercrawl_core.runtime.kafka.assignment import Assignment, Place, Reader, Worker
from evercrawl_core.runtime.kafka.breaker import Breaker
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.consumer_loop import ConsumerLoop, Member
from evercrawl_core.runtime.kafka.installation import PublishedSchemas
from evercrawl_core.runtime.kafka.outbox import KafkaOutbox
from evercrawl_core.runtime.kafka.stage_worker import StageWorker
from evercrawl_core.runtime.live_settings import LiveSettings
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.redis_servers import RedisServer
from evercrawl_core.runtime.renewed_authorities import AuthorityFiles, partitions_at_the_start, restart
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.stage import Outbox, Stage, Stages, stage_for

STOP_SECONDS = 20  # Kubernetes kills a pod after 30
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


class Replica:
    def __init__(
        self, service: str, settings: Settings, partitions: int, health: Health, listener: socket.socket | None
    ) -> None:
        self.service = service
        self.settings = settings
        self.partitions = partitions
        self.kafka = Kafka.of(settings)
        self.decoder = Decoder(PublishedSchemas(self.kafka))
        self.outbox = KafkaOutbox(self.kafka, partitions)
        self.breaker = Breaker(service, settings.max_failures)
        self.is_stopping = False
        self.is_cut_off: Callable[[], bool] = bool  # from a server without which it can do nothing
        self._will_restart = False
        self.health = health
        self.listener = listener
        self._failure: BaseException | None = None
        self._loop: ConsumerLoop | None = None
        self.live = LiveSettings(RedisServer.of(settings, "config_redis"), settings.namespace)
        self._following = asyncio.create_task(self.live.follow())

    @cached_property
    def identity(self) -> Identity:
        return Identity(self.settings.state_dir / self.settings.namespace, self.service)

    def live_concurrency(self) -> float | None:
        return self.live.concurrency_of(self.service)

    def running(self, stage: Stages, outbox: Outbox | None = None) -> Callable[[Assignment], Worker]:
        """Workers for a stage that is made for each partition, or for a shared one, which the live setting bounds."""
        if isinstance(stage, Stage):
            stage = replace(stage, handle=partial(_within, Capacity(math.inf, self.live_concurrency), stage.handle))

        def new_worker(assignment: Assignment) -> Worker:
            own = stage_for(stage, assignment)
            return StageWorker(self.service, assignment, own, self.decoder, outbox or self.outbox, self.breaker)

        return new_worker

    async def consume(
        self,
        workers: Mapping[Topic, Callable[[Assignment], Worker]],
        gather_seconds: float = 0,
        *,
        outsiders: Callable[[], Mapping[Place, Reader]] = dict,
        on_join: Callable[[], None] | None = None,
    ) -> None:
        """Returns when told to stop, once finished work is committed."""
        member = Member(self.service, self.identity, on_join or self.declare_ready, self.is_cut_off, outsiders)
        self._loop = ConsumerLoop(self.kafka, member, self.partitions, workers, gather_seconds)
        if not self.is_stopping:
            await self._loop.run()
        if self._failure:
            raise self._failure

    def stop(self, failure: BaseException | None = None) -> None:
        if not self.is_stopping:
            log.info("stopping")
            threading.Thread(target=self._leave_if_stuck, daemon=True).start()
        self.is_stopping, self.health.ready = True, False
        self._failure = self._failure or failure
        if self._loop:
            self._loop.stop()

    async def restart_on_renewal(self, authorities: AuthorityFiles) -> None:
        await authorities.renewed()
        if not self.is_stopping:
            log.info("restarting with the renewed authorities")
            for number in STOP_SIGNALS:  # from here on they end the process, or the restart would outlive them
                asyncio.get_running_loop().remove_signal_handler(number)
            self._will_restart = True
            self.stop()

    def restart_if_due(self) -> None:
        """In the same process, so that it needs no supervisor."""
        if self._will_restart:
            restart()

    def declare_ready(self) -> None:
        self.health.ready = not self.is_stopping

    def _leave_if_stuck(self) -> None:
        """Kafka's client has no timeout for its farewell. Whatever is not committed, the next owner does again."""
        time.sleep(STOP_SECONDS)
        places = [traceback.format_stack(frame, 1)[0].strip() for frame in sys._current_frames().values()]
        log.warning("stopped without leaving the group", failure=self._failure and str(self._failure), stuck_in=places)
        self.restart_if_due()
        os._exit(bool(self._failure))


async def _within(capacity: Capacity, handle: Callable[[Any], Awaitable[None]], record: object) -> None:
    async with capacity.slot():
        await handle(record)


async def run_replica(
    service: str,
    serve: Callable[[Replica], Awaitable[None]],
    settings: Settings,
    health: Health,
    listener: socket.socket | None,
) -> None:
    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(16))  # the consumer keeps one for good
    kafka, authorities = Kafka.of(settings), AuthorityFiles(settings)
    replica = Replica(service, settings, partitions_at_the_start(kafka), health, listener)
    health.keep_beating()
    for number in STOP_SIGNALS:
        loop.add_signal_handler(number, replica.stop)
    log.info("starting", port=listener and listener.getsockname()[1], namespace=settings.namespace)
    renewal = asyncio.create_task(replica.restart_on_renewal(authorities))
    try:
        await serve(replica)
    finally:
        renewal.cancel()
        replica.outbox.close()
    log.info("stopped")
    replica.restart_if_due()
