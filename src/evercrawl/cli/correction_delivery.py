"""Hands corrections to the writer, which alone changes stored prices, and waits for its receipt."""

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
from evercrawl.embedded.spool import Spool
from evercrawl_core.contracts.records.corrections import Correction
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.installation import check_installation
from evercrawl_core.runtime.kafka.outbox import KafkaOutbox
from evercrawl_store.documents import Document
from evercrawl_store.store import Store

T = TypeVar("T")
AT_ONCE = 200
POLL_SECONDS, PATIENCE_SECONDS = 0.2, 15


def new_id() -> str:
    return uuid.uuid4().hex


def correct(db: Path | None, work: Callable[[Store, "Delivery"], Coroutine[Any, Any, T]]) -> T:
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

    async def apply(self, corrections: Iterable[Correction]) -> Document:
        """Returns the receipt of the last. Once they are sent, they are applied even if the command is killed."""
        last = await (self._send(corrections) if self._settings else self._spool(corrections))
        warn_at = time.monotonic() + PATIENCE_SECONDS
        while (receipt := await self._receipt(last)) is None:
            if time.monotonic() > warn_at:
                say("Waiting for the writer. It has the correction, and applies it even if you stop this command.")
                warn_at = float("inf")
            await asyncio.sleep(POLL_SECONDS)
        if "refusal" in receipt:
            raise FatalError(receipt["refusal"])
        return receipt

    async def _send(self, corrections: Iterable[Correction]) -> Correction:
        assert self._settings
        kafka, remaining = Kafka.of(self._settings), iter(corrections)
        with closing(KafkaOutbox(kafka, check_installation(kafka))) as outbox:
            while batch := list(islice(remaining, AT_ONCE)):
                await asyncio.gather(*(outbox.send(Topic.PRODUCTS, one) for one in batch))
                last = batch[-1]
        return last

    async def _spool(self, corrections: Iterable[Correction]) -> Correction:
        spool, remaining = Spool(self._file), iter(corrections)
        while batch := list(islice(remaining, AT_ONCE)):
            spool.leave_corrections(batch)
            last = batch[-1]
        return last

    async def _receipt(self, correction: Correction) -> Document | None:
        if not self._settings:
            with suppress(InUseError), Database(self._file) as database:  # or its holder is the writer
                await database.take_all_spooled()
                return await database.store.receipts.fetch(correction.id)
        return await self._store.receipts.fetch(correction.id)
