"""Puts a body's base back into it, from the topic `bases`."""

import threading
import time
import zlib
from dataclasses import replace

from confluent_kafka import Consumer, KafkaError, TopicPartition

from evercrawl_core.contracts.based_body import BasedBody, BasePlace
from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.records.bases import Base
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import BadRecordError, UnavailableError
from evercrawl_core.runtime.caches import DiskCache, MemoryCache
from evercrawl_core.runtime.kafka.clients import Kafka

MEMORY_BYTES = 8 * 2**20
WAIT_SECONDS = 5
# A broker sends the first batch whatever its size, so this fetches no more than the one that is wanted.
_ONE_BATCH = {"max.partition.fetch.bytes": 1, "queued.min.messages": 1, "fetch.wait.max.ms": 10}
_NO_PAUSE = {"fetch.queue.backoff.ms": 1}  # or each base would wait out the pause that the last one caused


class BaseReader:
    """Only `fetch` may be called from another thread."""

    def __init__(self, kafka: Kafka, decoder: Decoder) -> None:
        self._kafka = kafka
        self._decoder = decoder
        self._recent: MemoryCache[BasePlace, bytes] = MemoryCache(MEMORY_BYTES, len)
        self._earlier = DiskCache()  # a polite crawl takes turns among thousands of hosts
        self._consumer: Consumer | None = None
        self._in_turn = threading.Lock()

    def with_base(self, packed: bytes) -> bytes:
        """It blocks."""
        body = BasedBody.within(packed)
        if body is None or body.base:
            return packed
        return bytes(replace(body, base=self.known(body.place) or self.keep(body.place, self.fetch(body.place))))

    def known(self, place: BasePlace) -> bytes | None:
        if base := self._recent.get(place):
            return base
        base = self._earlier.get(str(place))
        return base and self._recent.put(place, base)

    def keep(self, place: BasePlace, base: bytes) -> bytes:
        self._earlier.put(str(place), base)
        return self._recent.put(place, base)

    def fetch(self, place: BasePlace) -> bytes:
        with self._in_turn:
            value = self._value_at(place.offset) if place.offset >= 0 else None
        if value is None or zlib.crc32(base := self._decoder.decode(value, Base).body) != place.checksum:
            raise BadRecordError(f"the base of its body is no longer in {self._kafka.name(Topic.BASES)}")
        return base

    def close(self) -> None:
        with self._in_turn:
            if self._consumer is not None:
                self._consumer.close()

    def _value_at(self, offset: int) -> bytes | None:
        name, deadline = self._kafka.name(Topic.BASES), time.monotonic() + WAIT_SECONDS
        if self._consumer is None:
            own = _ONE_BATCH | _NO_PAUSE | {"auto.offset.reset": "error", "enable.partition.eof": False}
            self._consumer = Consumer(self._kafka.consumer_config("bases") | own)
        self._consumer.assign([TopicPartition(name, 0, offset)])
        try:
            while (left := deadline - time.monotonic()) > 0:
                if (message := self._consumer.poll(left)) is None:
                    break
                if (error := message.error()) is None:
                    return message.value()
                if error.code() == KafkaError._AUTO_OFFSET_RESET:
                    return None
        finally:
            self._consumer.unassign()
        raise UnavailableError(f"{name} could not be read within {WAIT_SECONDS} s")
