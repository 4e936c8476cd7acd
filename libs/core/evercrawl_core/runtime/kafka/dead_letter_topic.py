"""Reads a cluster's dead letters, and sends them back to their topics."""

from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime

from confluent_kafka import OFFSET_BEGINNING, KafkaError, Producer

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.records.dead_letters import DeadLetter, Replay
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.runtime.dead_letters import DeadLetters
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.installation import PublishedSchemas, check_installation, produce_and_wait
from evercrawl_core.runtime.kafka.topic_reader import TopicReader

SILENCE_SECONDS = 30


class DeadLetterTopic(DeadLetters):
    def __init__(self, kafka: Kafka) -> None:
        check_installation(kafka)
        super().__init__(Decoder(PublishedSchemas(kafka)))
        self._kafka = kafka

    def value_of(self, letter: DeadLetter) -> bytes | None:
        """A record of the seeds topic is not copied into its letter."""
        if letter.value is not None or letter.topic != Topic.SEEDS:
            return letter.value
        offset, value = next(self._values(Topic.SEEDS, letter.offset), (None, None))
        if offset != letter.offset:
            raise FatalError(f"The record at offset {letter.offset} of the seeds topic has expired. Send it anew.")
        return value

    def replay(self, letters: Iterator[tuple[int, DeadLetter]]) -> int:
        """Each is noted once Kafka has it. A kill in between only repeats it, which every service allows."""
        producer, sent = Producer(self._kafka.producer_config() | {"delivery.timeout.ms": 30_000}), []
        failures: list[KafkaError | None] = []
        for number, letter in letters:
            name = self._kafka.name(letter.topic)
            headers: dict[str, str | bytes | None] = {**letter.headers}
            producer.produce(
                name,
                self.value_of(letter),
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

    def _values_from(self, number: int | None) -> Iterator[tuple[int, bytes | None]]:
        return self._values(Topic.DEAD_LETTERS, OFFSET_BEGINNING if number is None else number)

    def _values(self, topic: Topic, start: int) -> Iterator[tuple[int, bytes | None]]:
        """Up to the topic's present end, so that a letter that fails again is not replayed for ever."""
        try:
            with closing(TopicReader(self._kafka, topic, "dead-letters", SILENCE_SECONDS)) as reader:
                end = reader.end_offset(0)
                for message in reader.records({0: start}):
                    if (offset := message.offset() or 0) >= end:
                        return
                    yield offset, message.value()
        except UnavailableError:
            raise FatalError(
                f"Kafka at {self._kafka.servers} stopped answering while the dead letters were read."
            ) from None
