"""The one locked file, with the services that write to it: the scheduler's rows and the results commit together."""

import asyncio
import math
import time
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, Self

from evercrawl.embedded.backlog import Backlogs, FileBacklog
from evercrawl.embedded.file_lock import lock_file
from evercrawl.embedded.spool import Spool
from evercrawl.topology import SERVICES
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.concurrency import NOTHING_WAITS
from evercrawl_core.runtime.service import DeclaredOutbox, Resources, StageService
from evercrawl_core.runtime.settings import Settings, load_settings
from evercrawl_core.runtime.stage import Outbox, Ownership, Stage, stage_for
from evercrawl_scheduler.embedded import EmbeddedScheduler
from evercrawl_scheduler.service import SCHEDULER
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store

EXPIRY_SECONDS = 600
(_WRITER,) = (one for one in SERVICES if isinstance(one, StageService) and one.writes_the_store)


class Database:
    def __init__(self, path: Path) -> None:
        self._lock = lock_file(path)
        self.is_new = not path.exists()
        self.file = SqliteBackend(path, create=True)
        self._settings = load_settings()
        self.store = Store(self.file, self._settings)
        self.scheduler = EmbeddedScheduler(self.file.db)
        self.spool = Spool(path)
        self.backlog = Backlogs(self.file, self.store)
        self._writer: Stage | None = None
        self._writing = asyncio.Lock()
        self.topics_of_others: set[Topic] = set()  # read by the services of a ring
        self._output: list[tuple[Topic, Any]] = []  # for those, until it has been committed
        self._spooled: list[Path] = []
        self._expired_at = -math.inf
        self._take_the_spooled()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()
        self._lock.close()

    def resources(self, settings: Settings, outbox: Outbox, cleanup: AsyncExitStack) -> Resources[Store]:
        """One machine uses no servers, even in a shell that has a cluster's variables."""
        own = settings.model_copy(update=dict.fromkeys(("kafka", "cassandra", "redis", "config_redis")))
        return Resources(
            own, outbox, cleanup, lambda: self.store, backlog_of=lambda _, topic: FileBacklog(self.backlog, topic)
        )

    async def deliver(self, topic: Topic, record: Any) -> None:
        """To the scheduler, the writer and the backlog, by the topic. No commit takes half of what they do."""
        if topic in SCHEDULER.reads:
            self.scheduler.receive(record)
        if topic in _WRITER.reads:
            await self.write(record)
        await self.backlog.add(topic, record)

    async def write(self, record: object) -> None:
        async with self._writing:
            await self._write(record)

    async def send(self, topic: Topic, record: Any) -> None:
        """The outbox of the scheduler and the writer."""
        if topic in SCHEDULER.reads:
            self.scheduler.receive(record)
        if topic in _WRITER.reads:
            await self._write(record)
        await self.backlog.add(topic, record)
        if topic in self.topics_of_others:
            self._output.append((topic, record))

    async def commit(self) -> list[tuple[Topic, Any]]:
        """Returns what the scheduler and the writer have sent since the last one, for the other services."""
        async with self._writing:
            self._take_the_spooled()
            if spooled := self.spool.next_records():
                file, topic, records = spooled
                for record in records:
                    await self.send(topic, record)
                self._spooled.append(file)
            # The scheduler may hear more while the writer works, and the file must not get half of that.
            while records := self.scheduler.take_output():
                for topic, record in records:
                    SCHEDULER.check_output(topic)
                    await self.send(topic, record)
            if time.monotonic() - self._expired_at > EXPIRY_SECONDS:
                self._expired_at = time.monotonic()
                self.file.delete_expired()
            self.file.commit()
            while self._spooled:
                self._spooled.pop().unlink()
            output, self._output = self._output, []
            return output

    async def take_all_spooled(self) -> None:
        while self.spool.has_records():
            await self.commit()

    async def _write(self, record: object) -> None:
        if self._writer is None:
            resources = self.resources(self._settings, DeclaredOutbox(_WRITER, self), AsyncExitStack())
            self._writer = stage_for(await _WRITER.start(resources), Ownership(-math.inf))
        before = NOTHING_WAITS.set(True)
        try:
            await self._writer.handle(record)
        finally:
            NOTHING_WAITS.reset(before)

    def _take_the_spooled(self) -> None:
        if self._spooled:
            return
        for file, commands in self.spool.waiting().items():
            for command in commands:
                self.scheduler.submit(command)
            self._spooled.append(file)
