"""Wires the services to each other in one process."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import aclosing
from functools import partial
from typing import Any

from evercrawl.embedded.database import Database
from evercrawl.embedded.one_parse import OneParse
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import BadRecordError
from evercrawl_core.runtime.parsers.pool import BATCH_CALLS, ParserPool, usable_cores
from evercrawl_core.runtime.stage import Ownership, Stage, persevere
from evercrawl_fetcher.dependencies import Dependencies
from evercrawl_fetcher.fetcher import Fetcher
from evercrawl_fetcher.rendering.browser_pool import BrowserPool
from evercrawl_product_extractor.product_extractor import ProductExtractor
from evercrawl_raw_extractor.raw_extractor import RawExtractor
from evercrawl_url_filter.url_filter import UrlFilter

TURN_SECONDS = 0.04  # a kill repeats the fetching since the last commit
IDLE_TURN_SECONDS = 0.2
MAX_SHARE = 0.15  # of the time, for the scheduler's turns: with hundreds of runs they would starve the fetching


class Ring:
    """An outbox whose topics are short queues: what waits in them would be fetched again after a kill."""

    def __init__(self, database: Database, dependencies: Dependencies, browsers: BrowserPool) -> None:
        self._database = database
        cores = usable_cores()
        self._parsers = ParserPool(cores, [OneParse.__module__])
        parse = OneParse(self._parsers)
        ownership = Ownership(-math.inf if database.is_new else time.monotonic())
        self._stages = {
            Topic.REQUESTS: Fetcher(self, ownership, dependencies, browsers).stage(),
            Topic.RESPONSES: RawExtractor(self, parse.read, self._stored_body).stage(),
            Topic.LINKS: UrlFilter(self, None).stage(),
            Topic.PAGES: ProductExtractor(self, parse.observe).stage(),
        }
        self._room = {topic: asyncio.Semaphore(2 * cores * BATCH_CALLS) for topic in self._stages}
        self._room[Topic.REQUESTS] = asyncio.Semaphore(2**31)  # the scheduler's windows bound these
        self._tasks: set[asyncio.Task[None]] = set()
        self._failure: BaseException | None = None

    async def send(self, topic: Topic, record: Any) -> None:
        if topic == Topic.FRONTIER:
            self._database.scheduler.receive(record)
            return
        if topic in (Topic.PRODUCTS, Topic.PAGES):
            await self._database.write(record)
        if topic in self._stages:
            await self._room[topic].acquire()
            task = asyncio.create_task(_handle(topic, self._stages[topic], record))
            self._tasks.add(task)
            task.add_done_callback(partial(self._on_done, topic))

    async def turn_until(self, is_done: Callable[[], bool]) -> None:
        """`is_done` is asked after each decision of the scheduler, and what it writes commits with that."""
        async with aclosing(self._parsers):
            try:
                await self._parsers.warm_up()
                while self._failure is None:
                    started = time.thread_time()
                    self._database.read_the_clock()
                    self._database.scheduler.advance(caught_up=True)
                    done = is_done()
                    for request in await self._database.commit():
                        await self.send(Topic.REQUESTS, request)
                    if done:
                        return
                    shortest = TURN_SECONDS if self._database.scheduler.state.runs else IDLE_TURN_SECONDS
                    await asyncio.sleep(max(shortest, min((time.thread_time() - started) / MAX_SHARE, 1)))
                raise self._failure
            finally:
                await self._stop()

    async def _stored_body(self, digest: str) -> bytes | None:
        return self._database.store.pages.packed_body(digest)

    async def _stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for stage in self._stages.values():
            if stage.close:
                await stage.close()

    def _on_done(self, topic: Topic, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._room[topic].release()
        if not task.cancelled():
            self._failure = self._failure or task.exception()


async def _handle(topic: Topic, stage: Stage, record: Any) -> None:
    try:
        await persevere(topic, partial(stage.handle, record))
    except BadRecordError as error:
        assert stage.on_bad
        await stage.on_bad(record.ticket, str(error)[:1000])
