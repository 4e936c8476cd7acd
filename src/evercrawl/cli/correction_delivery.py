"""Hands corrections and other edits to the service that alone may store them, and waits for its receipt."""

import asyncio
import time
import uuid
from collections.abc import Callable, Coroutine, Iterable
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from evercrawl.cli.options import DEFAULT_DB
from evercrawl.cli.printing import say
from evercrawl.cli.store_choice import cluster_settings, open_store
from evercrawl.embedded.database import Database
from evercrawl.embedded.file_lock import InUseError
from evercrawl.embedded.off_ring import OffRing
from evercrawl.embedded.spool import Spool
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic, spec_of
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.installation import check_installation
from evercrawl_core.runtime.kafka.outbox import KafkaOutbox
from evercrawl_core.runtime.settings import load_settings
from evercrawl_store.documents import Document
from evercrawl_store.store import Store

T = TypeVar("T")
AT_ONCE = 200
POLL_SECONDS, PATIENCE_SECONDS = 0.2, 15


def new_id() -> str:
    return uuid.uuid4().hex


def correct(db: Path | None, work: Callable[[Store, "Delivery"], Coroutine[Any, Any, T]], *, create: bool = False) -> T:
    """With `create`, a file that does not exist yet is made."""
    if create and not cluster_settings(db) and not (db or DEFAULT_DB).exists():
        with suppress(InUseError), Database(db or DEFAULT_DB):
            pass
    with open_store(db) as store:
        try:
            return asyncio.run(work(store, Delivery(store, db)))
        except UnavailableError as error:
            raise FatalError(f"{error}. The command is safe to repeat.") from None


class Delivery:
    def __init__(self, store: Store, db: Path | None) -> None:
        self._store = store
        self._settings = cluster_settings(db)
        self._file = db or DEFAULT_DB

    async def apply(self, records: Iterable[Any], topic: Topic = Topic.PRODUCTS) -> Document:
        """Returns the receipt of the last. Once they are sent, they are applied even if the command is killed."""
        last = await (self._send(records, topic) if self._settings else self._spool(records, topic))
        warn_at = time.monotonic() + PATIENCE_SECONDS
        while (receipt := await self._receipt(last.id)) is None:
            if time.monotonic() > warn_at:
                service = spec_of(topic).consumers[0]
                say(f"Waiting for the {service}. It has the request, and applies it even if you stop this command.")
                warn_at = float("inf")
            await asyncio.sleep(POLL_SECONDS)
        if "refusal" in receipt:
            raise FatalError(receipt["refusal"])
        return receipt

    async def _send(self, records: Iterable[Any], topic: Topic) -> Any:
        assert self._settings
        kafka, remaining = Kafka.of(self._settings), iter(records)
        with closing(KafkaOutbox(kafka, check_installation(kafka))) as outbox:
            while batch := list(islice(remaining, AT_ONCE)):
                await asyncio.gather(*(outbox.send(topic, one) for one in batch))
                last = batch[-1]
        return last

    async def _spool(self, records: Iterable[Any], topic: Topic) -> Any:
        # An edit of the catalogue is large, and a ring takes one file in each turn.
        spool, remaining, size = Spool(self._file), iter(records), 1 if topic == Topic.CATALOG else AT_ONCE
        while batch := list(islice(remaining, size)):
            spool.leave_records(topic, batch)
            last = batch[-1]
        return last

    async def _receipt(self, record_id: str) -> Document | None:
        if not self._settings:
            with suppress(InUseError), Database(self._file) as database:  # or its holder does this
                await database.take_all_spooled()
                async with OffRing(database).started(load_settings()) as off_ring:
                    await off_ring.catch_up([ServiceName.MATCHER])
                return await database.store.receipts.fetch(record_id)
        return await self._store.receipts.fetch(record_id)
