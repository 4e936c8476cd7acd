"""The input of the services off the ring. No run would ask for it again after a kill, so it waits in the file."""

from typing import Any

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.records.kinds import kinds_on
from evercrawl_core.contracts.topics import Topic
from evercrawl_store.sqlite import BACKLOG, SqliteBackend
from evercrawl_store.store import Store

BATCH = 2000


class Backlog:
    def __init__(self, file: SqliteBackend, store: Store) -> None:
        self._file = file
        self._store = store
        self._decoder = Decoder()

    async def add(self, topic: Topic, record: object) -> None:
        """Only what is needed. The notifier reads changes from the store, and a first catalogue meets all offers."""
        if topic == Topic.NOTIFY_RULES or (topic == Topic.OFFERS and await self._store.catalog.fetch_version()):
            last = await self._file.fetch(BACKLOG, (topic,), descending=True, limit=1)
            await self._file.put(BACKLOG, (topic, int(last[0].name) + 1 if last else 0), encode(record), 0)

    async def oldest(self, topic: Topic) -> dict[str, Any]:
        """By their numbers."""
        rows = await self._file.fetch(BACKLOG, (topic,), limit=BATCH)
        kinds = kinds_on(topic) if rows else []
        return {row.name: self._decoder.decode(row.value, *kinds) for row in rows}

    async def remove(self, topic: Topic, number: str) -> None:
        await self._file.delete(BACKLOG, (topic, number), 0)
