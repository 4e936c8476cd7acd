"""Reads a cluster's dead letters, and sends them back to their topics."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime

from confluent_kafka import OFFSET_BEGINNING, KafkaError, Message, Producer

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.records.dead_letters import DeadLetter, Replay
from evercrawl_core.contracts.records.kinds import kinds_on
from evercrawl_core.contracts.records.notify_rules import NotifyRule
from evercrawl_core.contracts.topics import Topic, key_of, partition_of, spec_of
from evercrawl_core.errors import BadRecordError, FatalError, UnavailableError
from evercrawl_core.runtime.dead_letters import DeadLetters
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.installation import PublishedSchemas, check_installation, produce_and_wait
from evercrawl_core.runtime.kafka.topic_reader import TopicReader

SILENCE_SECONDS = 30


class RecordGoneError(FatalError):
    """A letter lacks its record's secrets, and they are nowhere else."""


def lacks_secrets(letter: DeadLetter) -> bool:
    """The letter of a seed has no record, and that of a rule has it without its destinations."""
    if letter.topic == Topic.NOTIFY_RULES:
        with suppress(BadRecordError):
            return not Decoder().decode(letter.value, NotifyRule).to
    return letter.value is None and letter.topic in (Topic.SEEDS, Topic.NOTIFY_RULES)


class DeadLetterTopic(DeadLetters):
    def __init__(self, kafka: Kafka) -> None:
        self._partitions = check_installation(kafka)
        super().__init__(Decoder(PublishedSchemas(kafka)))
        self._kafka = kafka
        self._last_offers: dict[int, dict[bytes | None, int]] = {}  # by partition, the last offset of each key

    def value_of(self, letter: DeadLetter) -> bytes | None:
        """A rule's secrets are read only to be replayed, and never to be shown."""
        return (self.with_secrets(letter) if letter.topic == Topic.SEEDS else letter).value

    def with_secrets(self, letter: DeadLetter) -> DeadLetter:
        if not lacks_secrets(letter):
            return letter
        found = next(self._messages(Topic(letter.topic), letter.partition, letter.offset), None)
        if found is None or found.offset() != letter.offset:
            raise RecordGoneError(
                f"The record at offset {letter.offset} of the {letter.topic} topic has expired. Send it anew."
            )
        return replace(letter, value=found.value())

    def replay(self, letters: Iterator[tuple[int, DeadLetter]]) -> int:
        """Each is noted once Kafka has it. A kill in between only repeats it, which every service allows."""
        producer, sent = Producer(self._kafka.producer_config() | {"delivery.timeout.ms": 30_000}), []
        failures: list[KafkaError | None] = []
        for number, given in letters:
            letter = self._addressed(given)
            if not (letter == given and self._is_superseded(letter)):
                headers: dict[str, str | bytes | None] = {**letter.headers}
                producer.produce(
                    self._kafka.name(letter.topic),
                    letter.value,
                    letter.key,
                    letter.partition,
                    on_delivery=lambda error, _: failures.append(error),
                    headers=headers,
                )
            sent.append(number)
            if len(sent) % 20 == 0:
                producer.flush()
        producer.flush()
        if failure := next(filter(None, failures), None):
            raise FatalError(f"Kafka did not take a dead letter back: {failure.str()}.")
        produce_and_wait(
            self._kafka, Topic.DEAD_LETTERS, ((None, encode(Replay(one, datetime.now(UTC)))) for one in sent)
        )
        return len(sent)

    def _addressed(self, letter: DeadLetter) -> DeadLetter:
        """Mended bytes may name another site or rule, which only the owner of its partition may handle."""
        with suppress(BadRecordError, ValueError):
            if attribute := spec_of(topic := Topic(letter.topic)).partition_by:
                record: object = self.decoder.decode(letter.value, *kinds_on(topic))
                partition = partition_of(getattr(record, attribute), self._partitions)
                return replace(letter, key=key_of(topic, record), partition=partition)
        return letter

    def _is_superseded(self, letter: DeadLetter) -> bool:
        """`offers` keeps the last record of each offer, so a replay would put old words in place of newer ones."""
        if letter.topic != Topic.OFFERS:
            return False
        if letter.partition not in self._last_offers:
            messages = self._messages(Topic.OFFERS, letter.partition, OFFSET_BEGINNING)
            self._last_offers[letter.partition] = {one.key(): one.offset() or 0 for one in messages}
        return self._last_offers[letter.partition].get(letter.key, -1) > letter.offset

    def _values_from(self, number: int | None) -> Iterator[tuple[int, bytes | None]]:
        messages = self._messages(Topic.DEAD_LETTERS, 0, OFFSET_BEGINNING if number is None else number)
        return ((one.offset() or 0, one.value()) for one in messages)

    def _messages(self, topic: Topic, partition: int, start: int) -> Iterator[Message]:
        """Up to the topic's present end, so that a letter that fails again is not replayed for ever."""
        try:
            with closing(TopicReader(self._kafka, topic, "dead-letters", SILENCE_SECONDS)) as reader:
                end = reader.end_offset(partition)
                for message in reader.records({partition: start}):
                    if (message.offset() or 0) >= end:
                        return
                    yield message
        except UnavailableError:
            raise FatalError(
                f"Kafka at {self._kafka.servers} stopped answering while the dead letters were read."
            ) from None
