"""The one locked file: the scheduler's rows and the results, which always commit together."""

import math
import time
from pathlib import Path
from typing import Self

from evercrawl._embedded.file_lock import lock_file
from evercrawl._embedded.spool import Spool
from evercrawl_core.records import Request, Seed, SeedCommand, Withdrawal
from evercrawl_core.settings import load_settings
from evercrawl_core.stores.sqlite import SqliteBackend
from evercrawl_core.stores.store import Store
from evercrawl_scheduler.orders import order_for
from evercrawl_scheduler.scheduler import Scheduler
from evercrawl_scheduler.state import State
from evercrawl_scheduler.tables import Tables
from evercrawl_writer.writer import writer_stage

EXPIRY_SECONDS = 600


class Database:
    def __init__(self, path: Path) -> None:
        self._lock = lock_file(path)
        self.is_new = not path.exists()
        self.file = SqliteBackend(path, create=True)
        self.store = Store(self.file, load_settings())
        self.writer = writer_stage(self.store)
        self.scheduler = Scheduler(State(Tables(self.file.db)))
        self.scheduler.is_wanted = lambda _seed_id: False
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
        self.scheduler.receive(order_for(command, self.scheduler.state.inbox.sequence + 1), time.time())

    async def commit(self) -> list[Request | Withdrawal]:
        """Returns what the commit has for the fetcher."""
        self._take_the_spooled()
        requests = []
        # The scheduler may hear more while the writer works, and the file must not get half of that.
        while records := self.scheduler.state.take_news().records:
            for _topic, record in records:
                if isinstance(record, Request | Withdrawal):
                    requests.append(record)
                else:
                    await self.writer.handle(record)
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
