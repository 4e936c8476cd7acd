"""One machine's dead letters: a table of its file, with the records that the topic would hold."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.records.dead_letters import DeadLetter, Replay
from evercrawl_core.contracts.records.kinds import kinds_on
from evercrawl_core.contracts.topics import Topic, key_of, spec_of
from evercrawl_core.runtime.dead_letters import DeadLetters, letter_for
from evercrawl_core.runtime.message import Message, headers_of
from evercrawl_store.sqlite import DEAD_LETTERS, SqliteBackend


class DeadLetterFile(DeadLetters):
    def __init__(self, file: SqliteBackend) -> None:
        super().__init__(Decoder())
        self._file = file

    async def add(self, service: str, topic: Topic, record: object, reason: str) -> DeadLetter:
        headers = {name: str(value).encode() for name, value in headers_of(record)}
        letter = letter_for(service, topic, 0, Message(0, key_of(topic, record), encode(record), headers), reason)
        await self._append(letter)
        return letter

    async def note_replayed(self, number: int) -> None:
        await self._append(Replay(number, datetime.now(UTC)))

    async def _append(self, record: DeadLetter | Replay) -> None:
        last = await self._file.fetch(DEAD_LETTERS, (), descending=True, limit=1)
        seconds = int(spec_of(Topic.DEAD_LETTERS).config["retention.ms"]) // 1000
        await self._file.put(DEAD_LETTERS, (int(last[0].name) + 1 if last else 0,), encode(record), None, seconds)

    def _values_from(self, number: int | None) -> Iterator[tuple[int, bytes | None]]:
        keys = None if number is None else [(number,)]
        return ((int(row.name), row.value) for row in self._file.scan(DEAD_LETTERS, keys, batch=20))


def record_in(letter: DeadLetter) -> Any:
    return Decoder().decode(letter.value, *kinds_on(Topic(letter.topic)))
