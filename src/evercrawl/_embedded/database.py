"""The one locked file: the scheduler's rows and the results, which always commit together."""

import math
import time
from pathlib import Path
from typing import Self

from evercrawl._embedded.file_lock import lock_file
from evercrawl_core.records import Request, Seed, SeedCommand, Withdrawal
from evercrawl_core.stores.sqlite import SqliteStore
from evercrawl_scheduler.orders import order_for
from evercrawl_scheduler.scheduler import Scheduler
from evercrawl_scheduler.state import State
from evercrawl_scheduler.tables import Tables
from evercrawl_writer.writer import writer_stage


class Database:
    def __init__(self, path: Path) -> None:
        self._lock = lock_file(path)
        self.is_new = not path.exists()
        self.store = SqliteStore(path, create=True)
        self.writer = writer_stage(self.store)
        self.scheduler = Scheduler(State(Tables(self.store.db)))
        self.scheduler.only_seeds = set()
        # The lock proves that the last process is gone, and its requests with it: no lease needs waiting out.
        while self.scheduler.take_back_expired(math.inf, is_reissue=False):
            pass
        self.store.expire_pages()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()
        self._lock.close()

    def submit(self, command: Seed | SeedCommand) -> None:
        self.scheduler.receive(order_for(command, self.scheduler.state.inbox.sequence + 1), time.time())

    async def commit(self) -> list[Request | Withdrawal]:
        """Returns what the commit has for the fetcher."""
        requests = []
        for _topic, record in self.scheduler.state.take_news().records:
            if isinstance(record, Request | Withdrawal):
                requests.append(record)
            else:
                await self.writer.handle(record)
        self.store.db.commit()
        return requests
