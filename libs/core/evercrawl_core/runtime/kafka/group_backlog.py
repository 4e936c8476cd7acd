"""Asks Kafka when a service's group has handled all that a topic held at some moment."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TypeVar

from confluent_kafka import Consumer, ConsumerGroupTopicPartitions, KafkaError, KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec  # type: ignore[attr-defined]

from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import UnavailableError
from evercrawl_core.runtime.backlog import Ends
from evercrawl_core.runtime.kafka.clients import Kafka

CALL_SECONDS = 10
T = TypeVar("T")


class GroupBacklog:
    """It connects only once it is asked."""

    def __init__(self, kafka: Kafka, service: ServiceName, topic: Topic) -> None:
        self._kafka = kafka
        self._group, self._topic = kafka.name(service), kafka.name(topic)
        self._thread = ThreadPoolExecutor(1)  # a call outlives its caller's cancellation, and must not meet the next

    @cached_property
    def _admin(self) -> AdminClient:
        return AdminClient(self._kafka.client_config())

    @cached_property
    def _reader(self) -> Consumer:
        glimpse = {"max.partition.fetch.bytes": 2**14, "queued.max.messages.kbytes": 1024, "fetch.wait.max.ms": 50}
        return Consumer(self._kafka.consumer_config("lag") | glimpse)

    async def ends(self) -> Ends:
        """Open transactions count too: one that is decided may not have reached this topic yet."""
        return await self._ask(self._ends)

    async def is_done(self, ends: Ends) -> bool:
        return await self._ask(lambda: self._is_done(ends))

    async def aclose(self) -> None:
        await self._ask(lambda: self._reader.close() if "_reader" in vars(self) else None)
        self._thread.shutdown()

    async def _ask(self, call: Callable[[], T]) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, call)
        except KafkaException as error:
            raise UnavailableError(f"Kafka: {error.args[0].str()}") from error

    def _ends(self) -> Ends:
        numbers = self._admin.list_topics(self._topic, timeout=CALL_SECONDS).topics[self._topic].partitions
        if not numbers:
            raise UnavailableError(f"Kafka does not list the topic {self._topic}")
        asked = {TopicPartition(self._topic, number): OffsetSpec.latest() for number in numbers}  # type: ignore[no-untyped-call]
        answers = self._admin.list_offsets(asked, request_timeout=CALL_SECONDS)
        return {one.partition: answer.result().offset for one, answer in answers.items()}

    def _is_done(self, ends: Ends) -> bool:
        partitions = [TopicPartition(self._topic, number) for number in ends]
        question = ConsumerGroupTopicPartitions(self._group, partitions)
        (answer,) = self._admin.list_consumer_group_offsets([question], request_timeout=CALL_SECONDS).values()
        commits = {one.partition: max(one.offset, 0) for one in answer.result().topic_partitions}
        behind = {number: commits[number] for number, end in ends.items() if commits[number] < end}
        return not behind or self._are_gaps_empty(behind, ends)

    def _are_gaps_empty(self, commits: Ends, ends: Ends) -> bool:
        """A commit stops short of the markers of transactions, and of what was aborted or has expired."""
        unread, deadline = set(commits), time.monotonic() + CALL_SECONDS
        self._reader.assign([TopicPartition(self._topic, number, offset) for number, offset in commits.items()])
        try:
            while unread and time.monotonic() < deadline:
                if (message := self._reader.poll(0.1)) is None:
                    continue
                number, error = message.partition() or 0, message.error()
                if number in unread and (error is None or error.code() == KafkaError._PARTITION_EOF):
                    if (message.offset() or 0) < ends[number]:
                        return False
                    unread.remove(number)
        finally:
            self._reader.unassign()
        return not unread
