"""Runs the services of the topology in one process, with short queues for their topics."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from evercrawl.embedded.database import Database
from evercrawl.embedded.dead_letters import DeadLetterFile, record_in
from evercrawl.embedded.off_ring import OffRing
from evercrawl.embedded.one_parse import OneParse
from evercrawl_core.contracts.topics import FETCHED_TOPICS, Topic
from evercrawl_core.errors import BadRecordError
from evercrawl_core.runtime.parsers.pool import BATCH_CALLS, ParserPool, usable_cores
from evercrawl_core.runtime.service import DeclaredOutbox, StageService
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.stage import Ownership, Stage, persevere, stage_for

TURN_SECONDS = 0.04  # a kill repeats the fetching since the last commit
IDLE_TURN_SECONDS = 0.2
MAX_SHARE = 0.15  # of the time, for the scheduler's turns: with hundreds of runs they would starve the fetching
_is_replaying = ContextVar("is_replaying", default=False)


@dataclass(frozen=True)
class _Consumer:
    service: StageService
    stage: Stage
    room: asyncio.Semaphore


class Ring:
    """The outbox of all its services. What waits in its queues would be fetched again after a kill."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.off_ring = OffRing(database)
        self._dead_letters = DeadLetterFile(database.file)
        self._consumers: defaultdict[Topic, list[_Consumer]] = defaultdict(list)
        self._tasks: set[asyncio.Task[None]] = set()
        self._replaying: asyncio.Task[None] | None = None
        self._replayed: list[Path] = []  # files of the spool, until the next commit
        self._failure: BaseException | None = None

    @asynccontextmanager
    async def running(self, services: Sequence[StageService], settings: Settings) -> AsyncIterator["Ring"]:
        cores, ownership = usable_cores(), Ownership(-math.inf if self._database.is_new else time.monotonic())
        async with aclosing(ParserPool(cores, [OneParse.__module__])) as parsers, AsyncExitStack() as cleanup:
            shared = OneParse(parsers).by_function()
            for service in (one for one in services if not one.writes_the_store):  # the database runs that one
                resources = self._database.resources(settings, DeclaredOutbox(service, self), cleanup)
                stage = stage_for(await service.start(replace(resources, shared_parsers=shared)), ownership)
                if stage.close:
                    cleanup.push_async_callback(stage.close)
                for topic in service.reads:
                    room = 2**31 if topic in FETCHED_TOPICS else 2 * cores * BATCH_CALLS  # the scheduler bounds those
                    self._consumers[topic].append(_Consumer(service, stage, asyncio.Semaphore(room)))
            self._database.topics_of_others = set(self._consumers)
            for task in (await cleanup.enter_async_context(self.off_ring.started(settings))).follow():
                self._watch(task)
            cleanup.push_async_callback(self._cancel_tasks)
            await parsers.warm_up()
            yield self

    async def send(self, topic: Topic, record: Any) -> None:
        await self._database.deliver(topic, record)
        await self._enqueue(topic, record)

    async def turn_until(self, is_done: Callable[[], bool]) -> None:
        """`is_done` is asked after each decision of the scheduler, and what it writes commits with that."""
        scheduler = self._database.scheduler
        while self._failure is None:
            started = time.thread_time()
            scheduler.read_the_clock()
            scheduler.advance(caught_up=True)
            done, replayed, self._replayed = is_done(), self._replayed, []
            output = await self._database.commit()
            for file in replayed:
                file.unlink()
            for topic, record in output:
                await self._enqueue(topic, record)
            if done:
                return
            if not (self._replaying in self._tasks or self._replayed) and self._database.spool.has_replays():
                self._replaying = self._spawn(self._replay())
            shortest = TURN_SECONDS if scheduler.state.runs else IDLE_TURN_SECONDS
            await asyncio.sleep(max(shortest, min((time.thread_time() - started) / MAX_SHARE, 1)))
        raise self._failure

    async def _enqueue(self, topic: Topic, record: Any) -> None:
        for consumer in self._consumers.get(topic, ()):
            if _is_replaying.get():
                await self._handle(consumer, topic, record)
            else:
                await consumer.room.acquire()
                self._spawn(self._handle(consumer, topic, record), consumer.room)

    async def _handle(self, consumer: _Consumer, topic: Topic, record: Any) -> None:
        try:
            await persevere(topic, partial(consumer.stage.handle, record))
        except BadRecordError as error:
            letter = await self._dead_letters.add(consumer.service.name, topic, record, str(error))
            if consumer.stage.on_bad:
                await consumer.stage.on_bad(record.ticket, letter.reason)

    async def _replay(self) -> None:
        """No run waits for a replayed record, so it goes its whole way at once, and leaves the spool only then."""
        _is_replaying.set(True)
        for file, number, letter in self._database.spool.replays():
            await self.send(Topic(letter.topic), record_in(letter))
            await self._dead_letters.note_replayed(number)
            self._replayed.append(file)

    def _spawn(self, work: Coroutine[Any, Any, None], room: asyncio.Semaphore | None = None) -> asyncio.Task[None]:
        return self._watch(asyncio.create_task(work), room)

    def _watch(self, task: asyncio.Task[None], room: asyncio.Semaphore | None = None) -> asyncio.Task[None]:
        self._tasks.add(task)
        task.add_done_callback(partial(self._on_done, room))
        return task

    def _on_done(self, room: asyncio.Semaphore | None, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if room:
            room.release()
        if not task.cancelled():
            self._failure = self._failure or task.exception()

    async def _cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
