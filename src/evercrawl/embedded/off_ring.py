"""Runs the matcher and the notifier on one machine, beside a ring or within a command that has none."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Collection, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from typing import Any

from evercrawl.embedded.database import Database
from evercrawl.embedded.dead_letters import DeadLetterFile
from evercrawl.topology import OFF_THE_RING
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import BadRecordError
from evercrawl_core.runtime.concurrency import together
from evercrawl_core.runtime.service import DeclaredOutbox, StageService
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.stage import TEND_SECONDS, Ownership, Stage, persevere, stage_for, tend_once

POLL_SECONDS, COMMIT_SECONDS = 0.25, 1


class OffRing:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._stages: dict[StageService, Stage] = {}
        self._is_ending = asyncio.Event()
        self._following: list[asyncio.Task[None]] = []

    @asynccontextmanager
    async def started(self, settings: Settings) -> AsyncIterator["OffRing"]:
        async with AsyncExitStack() as cleanup:
            for service in OFF_THE_RING:
                resources = self._database.resources(settings, DeclaredOutbox(service, self), cleanup)
                self._stages[service] = stage = stage_for(await service.start(resources), Ownership(-math.inf))
                if stage.close:
                    cleanup.push_async_callback(stage.close)
            yield self

    async def send(self, topic: Topic, record: Any) -> None:
        await self._database.deliver(topic, record)

    def follow(self) -> list[asyncio.Task[None]]:
        """Until `catch_up`. The caller commits, and watches these tasks."""
        self._following = [asyncio.create_task(self._follow(service)) for service in self._stages]
        return self._following

    async def catch_up(self, names: Collection[ServiceName] = tuple(ServiceName)) -> None:
        """Handles all that waits, has these services finish their own work, and commits."""
        self._is_ending.set()
        await self._committing(self._catch_up(names))

    async def _catch_up(self, names: Collection[ServiceName]) -> None:
        await asyncio.gather(*self._following)
        for service, stage in self._stages.items():
            while await self._handle_some(service):
                pass
            if service.name in names:
                await tend_once(stage, service.reads[0], is_last=True)
            await self._database.commit()  # nobody is told of a change that a kill could take back

    async def _committing(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        try:
            while not (await asyncio.wait([task], timeout=COMMIT_SECONDS))[0]:
                await self._database.commit()
            task.result()
        finally:
            task.cancel()

    async def _follow(self, service: StageService) -> None:
        tended_at = -math.inf
        while not self._is_ending.is_set():
            was_busy = await self._handle_some(service)
            if time.monotonic() - tended_at >= TEND_SECONDS:
                await tend_once(self._stages[service], service.reads[0], is_last=False)
                tended_at = time.monotonic()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_ending.wait(), 0.01 if was_busy else POLL_SECONDS)

    async def _handle_some(self, service: StageService) -> bool:
        was_busy, stage = False, self._stages[service]
        for topic in service.reads:
            records = await self._database.backlog.oldest(topic)
            handle, was_busy = partial(self._handle, service, topic), was_busy or bool(records)
            if stage.concurrency == 1 or any(map(stage.is_barrier, records.values())):
                for number, record in records.items():
                    await handle(number, record)
            else:
                await together(handle(number, record) for number, record in records.items())
        return was_busy

    async def _handle(self, service: StageService, topic: Topic, number: str, record: Any) -> None:
        try:
            await persevere(topic, partial(self._stages[service].handle, record))
        except BadRecordError as error:
            await DeadLetterFile(self._database.file).add(service.name, topic, record, str(error))
        await self._database.backlog.remove(topic, number)
