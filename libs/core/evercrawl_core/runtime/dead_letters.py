"""A dead letter is a record that a service could not handle, set aside with its origin and the reason."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.records.dead_letters import DeadLetter, Replay
from evercrawl_core.contracts.records.notify_rules import NOTIFY_KINDS, NotifyRule
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import BadRecordError, FatalError
from evercrawl_core.runtime.message import Message

MAX_VALUE_BYTES = 10 * 2**20
MAX_OTHER_BYTES = 10_000


def letter_for(service: str, topic: Topic, partition: int, message: Message, reason: str) -> DeadLetter:
    # A producer's compression can carry more past a topic's limit than the dead letters could take.
    headers = list(message.headers.items())[:20]
    value = _without_secrets(topic, message.value)
    return DeadLetter(
        service=str(service),
        reason=reason[:1000].encode(errors="replace").decode(),
        failed_at=datetime.now(UTC),
        topic=str(topic),
        partition=partition,
        offset=message.offset,
        key=message.key and message.key[:MAX_OTHER_BYTES],
        value=value and value[:MAX_VALUE_BYTES],
        headers={name[:MAX_OTHER_BYTES]: value[:MAX_OTHER_BYTES] for name, value in headers},
    )


def _without_secrets(topic: Topic, value: bytes | None) -> bytes | None:
    """Secrets may be readable only in the topic to which they were sent."""
    if topic == Topic.NOTIFY_RULES:
        with suppress(BadRecordError):
            record = Decoder().decode(value, *NOTIFY_KINDS)
            return encode(replace(record, to=[], secret=None) if isinstance(record, NotifyRule) else record)
    return None if topic in (Topic.SEEDS, Topic.NOTIFY_RULES) else value


class DeadLetters(ABC):
    """A log of dead letters and of their replays. A letter's id is its offset."""

    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder

    def replays(self) -> dict[int, datetime]:
        return {one.letter: one.replayed_at for _, one in self._read() if isinstance(one, Replay)}

    def letters(self) -> Iterator[tuple[int, DeadLetter]]:
        return ((offset, one) for offset, one in self._read() if isinstance(one, DeadLetter))

    def letter(self, number: int) -> DeadLetter:
        offset, found = next(self._read(number), (None, None))
        if offset != number or not isinstance(found, DeadLetter):
            raise FatalError(f"There is no dead letter {number}. `evercrawl dlq list` shows them all.")
        return found

    def value_of(self, letter: DeadLetter) -> bytes | None:
        return letter.value

    @abstractmethod
    def _values_from(self, number: int | None) -> Iterator[tuple[int, bytes | None]]:
        """All of them, or at least the one at this offset."""

    def _read(self, number: int | None = None) -> Iterator[tuple[int, DeadLetter | Replay]]:
        for offset, value in self._values_from(number):
            with suppress(BadRecordError):
                yield offset, self.decoder.decode(value, DeadLetter, Replay)  # type: ignore[misc]
