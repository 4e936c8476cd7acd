"""Reads the committed records of a topic to its end, outside any consumer group."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Message, TopicPartition

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import UnavailableError
from evercrawl_core.runtime.kafka.clients import Kafka

BATCH_RECORDS, BATCH_SECONDS = 5000, 0.05


class TopicReader:
    """Raises UnavailableError once Kafka has been silent for `timeout` seconds."""

    def __init__(self, kafka: Kafka, topic: Topic, group: str, timeout: float) -> None:
        self._name = kafka.name(topic)
        self._timeout = timeout
        # The end shows only in an empty fetch, which the broker holds back for this long.
        self._consumer = Consumer(kafka.consumer_config(group) | {"fetch.wait.max.ms": 50})

    def end_offset(self, partition: int) -> int:
        with self._asking():
            return self._consumer.get_watermark_offsets(TopicPartition(self._name, partition), self._timeout)[1]

    def records(self, starts: Mapping[int, int] | None = None) -> Iterator[Message]:
        """From these offsets by partition, or else the whole topic."""
        batches = self.batches(dict.fromkeys(self._partitions(), OFFSET_BEGINNING) if starts is None else starts)
        return (message for batch in batches for message in batch if message.error() is None)

    def batches(self, starts: Mapping[int, int]) -> Iterator[list[Message]]:
        """Records and end-of-partition events. A batch may be empty, so that the caller can give up.

        It takes in what is written meanwhile, since compaction may drop an earlier record in favour of that.
        """
        ends = {partition: self.end_offset(partition) for partition in starts}
        unread = {partition for partition, start in starts.items() if max(start, 0) < ends[partition]}
        self._consumer.assign([TopicPartition(self._name, partition, starts[partition]) for partition in unread])
        heard_at = time.monotonic()
        while unread:
            if time.monotonic() - heard_at > self._timeout:
                raise UnavailableError(f"{self._name} could not be read within {self._timeout:g} s")
            batch = [one for one in self._consumer.consume(BATCH_RECORDS, BATCH_SECONDS) if _is_record_or_end(one)]
            # Only the event tells the end, as the last offsets may be a transaction's markers.
            # A new leader may send it too early.
            for event in (one for one in batch if one.error()):
                if (event.offset() or 0) >= ends[partition := event.partition() or 0]:
                    unread.discard(partition)
            yield batch
            if batch:
                heard_at = time.monotonic()
        self._consumer.unassign()

    def close(self) -> None:
        self._consumer.close()

    def _partitions(self) -> list[int]:
        with self._asking():
            topic = self._consumer.list_topics(self._name, self._timeout).topics[self._name]
            if topic.error:
                raise KafkaException(topic.error)
        return list(topic.partitions)

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except KafkaException as error:
            raise UnavailableError(f"{self._name} cannot be read: {error.args[0].str()}") from error


def _is_record_or_end(message: Message) -> bool:
    """The client retries after any other event."""
    error = message.error()
    return error is None or error.code() == KafkaError._PARTITION_EOF
