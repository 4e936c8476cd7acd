"""The input of the services off the ring. No run would ask for it again after a kill, so it waits in the file."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.records.kinds import kinds_on
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.backlog import Ends
from evercrawl_store.sqlite import BACKLOG, SqliteBackend
from evercrawl_store.store import Store

BATCH = 2000


class Backlogs:
    def __init__(self, file: SqliteBackend, store: Store) -> None:
        self._file = file
        self._store = store
        self._decoder = Decoder()
        self._ends = Counter[Topic]()  # numbers go on rising after a backlog has been empty

    async def add(self, topic: Topic, record: object) -> None:
        """Only what is needed. The notifier reads changes from the store, and a first catalogue meets all offers."""
        if topic == Topic.NOTIFY_RULES or (topic == Topic.OFFERS and await self._store.catalog.fetch_version()):
            number = await self.end_of(topic)
            self._ends[topic] = number + 1
            await self._file.put(BACKLOG, (topic, number), encode(record), 0)

    async def end_of(self, topic: Topic) -> int:
        last = await self._file.fetch(BACKLOG, (topic,), descending=True, limit=1)
        return max(self._ends[topic], int(last[0].name) + 1 if last else 0)

    async def oldest(self, topic: Topic, limit: int = BATCH) -> dict[str, Any]:
        """By their numbers."""
        rows = await self._file.fetch(BACKLOG, (topic,), limit=limit)
        kinds = kinds_on(topic) if rows else []
        return {row.name: self._decoder.decode(row.value, *kinds) for row in rows}

    async def remove(self, topic: Topic, number: str) -> None:
        await self._file.delete(BACKLOG, (topic, number), 0)


@dataclass(frozen=True)
class FileBacklog:
    backlogs: Backlogs
    topic: Topic

    async def ends(self) -> Ends:
        return {0: await self.backlogs.end_of(self.topic)}

    async def is_done(self, ends: Ends) -> bool:
        return all(int(number) >= ends[0] for number in await self.backlogs.oldest(self.topic, limit=1))
