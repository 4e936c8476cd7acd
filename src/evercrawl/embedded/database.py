"""The one locked file: the scheduler's rows and the results, which always commit together."""

import asyncio
import math
import time
from pathlib import Path
from typing import Any, Self

from evercrawl.embedded.file_lock import lock_file
from evercrawl.embedded.spool import Spool
from evercrawl_core.contracts.records.requests import Request, Withdrawal
from evercrawl_core.contracts.records.seeds import Seed, SeedCommand
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.settings import load_settings
from evercrawl_scheduler.scheduler import Scheduler
from evercrawl_scheduler.seeds.orders import order_for
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.tables import Tables
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store
from evercrawl_writer.writer import writer_stage

EXPIRY_SECONDS = 600


class Database:
    def __init__(self, path: Path) -> None:
        self._lock = lock_file(path)
        self.is_new = not path.exists()
        self.file = SqliteBackend(path, create=True)
        self.store = Store(self.file, load_settings())
        self._writer = writer_stage(self.store, self)
        self._writing = asyncio.Lock()
        self.scheduler = Scheduler(PartitionState(Tables(self.file.db)))
        self.scheduler.is_wanted = lambda _seed_id: False
        self.read_the_clock()
        self._spool = Spool(path)
        self._spooled: list[Path] = []
        self._expired_at = -math.inf
        # The lock proves that the last process is gone, and its requests with it: no lease needs waiting out.
        while self.scheduler.take_back_expired(math.inf, is_reissue=False):
            pass
        self._take_the_spooled()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()
        self._lock.close()

    def submit(self, command: Seed | SeedCommand) -> None:
        self.scheduler.receive(order_for(command, self.scheduler.state.inbox.sequence + 1))

    def read_the_clock(self) -> None:
        self.scheduler.set_clock(time.time(), time.monotonic())

    async def write(self, record: object) -> None:
        """No commit takes half of it."""
        async with self._writing:
            await self._writer.handle(record)

    async def send(self, topic: Topic, record: Any) -> None:
        """The writer's outbox. One machine has no readers of changes but those of the file."""
        if topic == Topic.FRONTIER:
            self.scheduler.receive(record)

    async def commit(self) -> list[Request | Withdrawal]:
        """Returns what the commit has for the fetcher."""
        async with self._writing:
            return await self._commit()

    async def take_all_spooled(self) -> None:
        while self._spool.has_corrections():
            await self.commit()

    async def _commit(self) -> list[Request | Withdrawal]:
        self._take_the_spooled()
        if spooled := self._spool.next_corrections():
            for correction in spooled[1]:
                await self._writer.handle(correction)
            self._spooled.append(spooled[0])
        requests = []
        # The scheduler may hear more while the writer works, and the file must not get half of that.
        while records := self.scheduler.state.take_transaction().records:
            for _topic, record in records:
                if isinstance(record, Request | Withdrawal):
                    requests.append(record)
                else:
                    await self._writer.handle(record)
        if time.monotonic() - self._expired_at > EXPIRY_SECONDS:
            self._expired_at = time.monotonic()
            self.file.delete_expired()
        self.file.commit()
        while self._spooled:
            self._spooled.pop().unlink()
        return requests

    def _take_the_spooled(self) -> None:
        if self._spooled:
            return
        for file, commands in self._spool.waiting().items():
            for command in commands:
                self.submit(command)
            self._spooled.append(file)
