"""Measures each service's lag from outside its group, so that one with no replicas has a lag too."""

import time
from dataclasses import dataclass
from typing import Any

from confluent_kafka import (
    Consumer,
    ConsumerGroupState,
    ConsumerGroupTopicPartitions,
    IsolationLevel,
    KafkaError,
    KafkaException,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, ClusterMetadata, OffsetSpec  # type: ignore[attr-defined]

from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import FETCHED_TOPICS, Topic, spec_of
from evercrawl_core.errors import UnavailableError
from evercrawl_core.runtime.kafka.assignment import Place
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.progress import Checkpoint

CALL_SECONDS = 10
_NOT_IN_GROUPS = (Topic.BASES, Topic.CHANGELOG, Topic.ROSTER, Topic.SCHEMAS, Topic.DEAD_LETTERS)
INPUTS = [
    (service, topic)
    for topic in Topic
    for service in spec_of(topic).consumers
    if topic not in _NOT_IN_GROUPS and service != "users"
]
# Every crawl fills their inputs, so a lag does not show that they are wanted. A record on these topics does.
_WANTED_BY: dict[str, Topic] = {ServiceName.MATCHER: Topic.CATALOG, ServiceName.NOTIFIER: Topic.NOTIFY_RULES}


@dataclass(frozen=True)
class Lag:
    service: str
    topic: Topic
    replicas: int
    waiting: list[int]  # records, by partition
    age: float  # of the oldest of them, in seconds
    done: int  # records since the topic's start


@dataclass(frozen=True)
class _Position:
    oldest: int  # the offset whose age counts
    unread: int
    held: int  # below `oldest`


class LagMeter:
    def __init__(self, kafka: Kafka) -> None:
        self._kafka = kafka
        self._admin = AdminClient(kafka.client_config())
        glimpse = {"max.partition.fetch.bytes": 2**14, "queued.max.messages.kbytes": 1024, "fetch.wait.max.ms": 50}
        self._reader = Consumer(kafka.consumer_config("lag") | glimpse)
        self.metadata = ClusterMetadata()

    def measure(self) -> list[Lag]:
        """It leaves out a matcher or a notifier that has never run, and that nobody has asked for."""
        try:
            self.metadata = self._admin.list_topics(timeout=CALL_SECONDS)
            replicas = self._replicas()
            # The ends come last, so that no commit lies beyond them.
            commits = {(service, topic): self._commits(service, topic) for service, topic in INPUTS}
            starts, ends = self._offsets(OffsetSpec.earliest()), self._offsets(OffsetSpec.latest())  # type: ignore[no-untyped-call]
            return [
                self._lag(service, topic, replicas.get(service, 0), points, starts, ends)
                for (service, topic), points in commits.items()
                if service in replicas or self._is_wanted(service, ends)
            ]
        except KafkaException as error:
            raise UnavailableError(f"Kafka at {self._kafka.servers}: {error.args[0].str()}") from error

    def close(self) -> None:
        self._reader.close()

    def _lag(
        self,
        service: str,
        topic: Topic,
        replicas: int,
        commits: dict[Place, Checkpoint],
        starts: dict[Place, int],
        ends: dict[Place, int],
    ) -> Lag:
        # What a live fetcher holds waits for its host's pace, and not for the fetcher.
        is_paced = topic in FETCHED_TOPICS and replicas > 0
        positions = {place: _position(point, starts[place], ends[place], is_paced) for place, point in commits.items()}
        ages = self._ages({place: one.oldest for place, one in positions.items() if one.unread})
        waiting = [one.held + one.unread * (place in ages) for place, one in sorted(positions.items())]
        done = sum(ends[place] for place in commits) - sum(waiting)
        return Lag(service, topic, replicas, waiting, max(ages.values(), default=0.0), done)

    def _is_wanted(self, service: str, ends: dict[Place, int]) -> bool:
        topic = _WANTED_BY.get(service)
        return topic is None or any(ends[one.topic, one.partition] for one in self._partitions(topic))

    def _partitions(self, topic: Topic) -> list[TopicPartition]:
        name = self._kafka.name(topic)
        if name not in self.metadata.topics:
            raise UnavailableError(f"Kafka at {self._kafka.servers} lacks the topic {name}")
        return [TopicPartition(name, number) for number in self.metadata.topics[name].partitions]

    def _replicas(self) -> dict[str, int]:
        """Of the services that have a group, which outlasts its members."""
        services, replicas = {self._kafka.name(service): service for service, _ in INPUTS}, {}
        for group, answer in self._admin.describe_consumer_groups(list(services), request_timeout=CALL_SECONDS).items():
            try:
                if (found := answer.result()).state != ConsumerGroupState.DEAD:
                    replicas[services[group]] = len(found.members)
            except KafkaException as error:
                if error.args[0].code() != KafkaError.GROUP_ID_NOT_FOUND:
                    raise
        return replicas

    def _commits(self, service: str, topic: Topic) -> dict[Place, Checkpoint]:
        question = ConsumerGroupTopicPartitions(self._kafka.name(service), self._partitions(topic))
        (answer,) = self._admin.list_consumer_group_offsets([question], request_timeout=CALL_SECONDS).values()
        return {
            (one.topic, one.partition): Checkpoint(max(one.offset, 0), one.metadata or "")
            for one in answer.result().topic_partitions
        }

    def _offsets(self, which: Any) -> dict[Place, int]:
        asked = {one: which for topic in {topic for _, topic in INPUTS} for one in self._partitions(topic)}
        answers = self._admin.list_offsets(
            asked, isolation_level=IsolationLevel.READ_COMMITTED, request_timeout=CALL_SECONDS
        )
        return {(one.topic, one.partition): answer.result().offset for one, answer in answers.items()}

    def _ages(self, offsets: dict[Place, int]) -> dict[Place, float]:
        """Leaves out a partition where only the markers of transactions wait."""
        ages: dict[Place, float] = {}
        unread, deadline = set(offsets), time.monotonic() + CALL_SECONDS
        self._reader.assign([TopicPartition(*place, offset) for place, offset in offsets.items()])
        try:
            while unread:
                if time.monotonic() > deadline:
                    raise UnavailableError(f"{min(unread)[0]} could not be read within {CALL_SECONDS} s")
                if (message := self._reader.poll(0.1)) is None:
                    continue
                place, error = (message.topic() or "", message.partition() or 0), message.error()
                if place in unread and (error is None or error.code() == KafkaError._PARTITION_EOF):
                    unread.remove(place)
                    self._reader.incremental_unassign([TopicPartition(*place)])
                    if error is None:
                        ages[place] = max(time.time() - message.timestamp()[1] / 1000, 0)
        finally:
            self._reader.unassign()
        return ages


def _position(commit: Checkpoint, start: int, end: int, is_paced: bool) -> _Position:
    held, horizon = commit.unfinished()
    unread = max(end - max(horizon, start), 0)
    if is_paced or not held:
        return _Position(max(horizon, start), unread, held)
    return _Position(max(commit.offset, start), unread + held, 0)
