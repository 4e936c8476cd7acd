"""Takes records from a consumer in batches, and pauses the partitions whose readers are full."""

from collections.abc import Iterable, Mapping
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from evercrawl_core.runtime.kafka.assignment import Place
from evercrawl_core.runtime.kafka.clients import log_client_error
from evercrawl_core.runtime.message import Message

POLL_SECONDS, IDLE_POLL_SECONDS = 0.1, 0.25  # a record ends the wait; a reader with room again does not
BATCH_RECORDS = 250
BATCH_BYTES = 2 * 2**20
Batch = list[tuple[Place, Message | None]]  # None marks the end of a partition


class Poller:
    def __init__(self, consumer: Consumer) -> None:
        self._consumer = consumer
        self._batch: Batch = []
        self.paused: set[Place] = set()

    def poll(self) -> tuple[Batch, bool]:
        """A batch, and whether it is full. Raises KafkaException if the consumer is of no more use."""
        timeout, size = POLL_SECONDS if self.paused else IDLE_POLL_SECONDS, 0
        while len(self._batch) < BATCH_RECORDS and size < BATCH_BYTES:
            if (polled := self._consumer.poll(timeout)) is None:
                return self._take_batch(), False
            timeout = 0
            place, error = (polled.topic() or "", polled.partition() or 0), polled.error()
            if error is None:
                headers: Any = polled.headers() or []
                present = {name: value for name, value in headers if value is not None}
                message = Message(polled.offset() or 0, polled.key(), polled.value(), present)
                self._batch.append((place, message))
                size += message.size
            elif error.code() == KafkaError._PARTITION_EOF:
                self._batch.append((place, None))
            elif error.fatal() or error.code() == KafkaError._FATAL:
                raise KafkaException(error)
            else:
                log_client_error(error)
        return self._take_batch(), True

    def _take_batch(self) -> Batch:
        batch, self._batch = self._batch, []
        return batch

    def pause_the_full(self, loads: Mapping[Place, float]) -> None:
        full = {place for place, load in loads.items() if load >= (0.5 if place in self.paused else 1)}
        for change, places in ((self._consumer.pause, full - self.paused), (self._consumer.resume, self.paused - full)):
            if places:
                change([TopicPartition(*place) for place in places])
        self.paused = full

    def forget(self, places: Iterable[Place]) -> None:
        """Call it before they are unassigned, which may be in the middle of a poll. A pause would outlast that."""
        gone = set(places)
        self._batch = [item for item in self._batch if item[0] not in gone]
        if paused := self.paused & gone:
            self._consumer.resume([TopicPartition(*place) for place in paused])
            self.paused -= paused
