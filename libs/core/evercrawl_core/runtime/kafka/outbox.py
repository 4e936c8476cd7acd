"""Sends records, and tells the event loop when the brokers have them."""

import asyncio
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from evercrawl_core.contracts.codec import encode
from evercrawl_core.contracts.topics import Topic, key_of, partition_of, spec_of
from evercrawl_core.errors import BadRecordError, FatalError
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.kafka.clients import Kafka, log_client_error
from evercrawl_core.runtime.message import headers_of

_BY_KEY = (-1,)
_ACKNOWLEDGEMENT_SECONDS = metrics.DEPENDENCY_SECONDS.labels(metrics.Dependency.KAFKA)


class KafkaOutbox:
    def __init__(self, kafka: Kafka, partitions: int) -> None:
        self._kafka = kafka
        self._partitions = partitions
        self._loop = asyncio.get_running_loop()
        # With no timeout, an outage makes senders wait, and loses nothing.
        self._producer = Producer(kafka.producer_config() | {"delivery.timeout.ms": 0, "error_cb": log_client_error})
        self._closing = False
        self._poller = threading.Thread(target=self._serve_acknowledgements, daemon=True)
        self._poller.start()

    def send(self, topic: Topic, record: Any) -> asyncio.Future[None]:
        if attribute := spec_of(topic).partition_by:
            return self._produce(topic, record, [partition_of(getattr(record, attribute), self._partitions)])
        return self._produce(topic, record, _BY_KEY)

    async def append(self, topic: Topic, record: Any) -> int:
        """To a topic of one partition. Returns the record's offset."""
        offsets: list[int | None] = []
        await self._produce(topic, record, [0], offsets.append)
        if offsets[0] is None or offsets[0] < 0:  # a broker may not know it any more when a write is repeated
            return await self.append(topic, record)
        return offsets[0]

    def broadcast(self, topic: Topic, record: Any) -> asyncio.Future[None]:
        return self._produce(topic, record, range(self._partitions))

    def close(self) -> None:
        """What is still unacknowledged belongs to input that was not committed, and will be sent again."""
        self._closing = True
        self._poller.join()
        self._producer.purge()
        self._producer.flush(0)

    def _produce(
        self,
        topic: Topic,
        record: Any,
        partitions: Sequence[int],
        note_offset: Callable[[int | None], None] | None = None,
    ) -> asyncio.Future[None]:
        done: asyncio.Future[None] = self._loop.create_future()
        missing, started = len(partitions), time.monotonic()

        def acknowledged(error: KafkaError | None, message: Message) -> None:
            nonlocal missing
            if note_offset:
                note_offset(message.offset())
            missing -= 1
            if (error or not missing) and not self._closing:
                self._loop.call_soon_threadsafe(settle, error)

        def settle(error: KafkaError | None) -> None:
            if done.done():
                return
            if error is None:
                done.set_result(None)
                _ACKNOWLEDGEMENT_SECONDS.observe(time.monotonic() - started)
            elif error.code() == KafkaError.MSG_SIZE_TOO_LARGE:
                done.set_exception(BadRecordError(f"its result is too large for {name}"))
            else:
                done.set_exception(FatalError(f"Kafka refused a record for {name}: {error.str()}."))

        name, key, value, headers = self._kafka.name(topic), key_of(topic, record), encode(record), headers_of(record)
        try:
            for partition in partitions:
                self._producer.produce(name, value, key, partition, on_delivery=acknowledged, headers=headers)
        except KafkaException as error:
            settle(error.args[0])
        return done

    def _serve_acknowledgements(self) -> None:
        while not self._closing:
            try:
                self._producer.poll(0.3)
            except KafkaException as error:  # the next send fails with it, and stops the service
                log_client_error(error.args[0])
