"""Creates an installation's topics, publishes its schemas, and checks that they are as they were made."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Producer
from confluent_kafka.admin import (  # type: ignore[attr-defined]
    AdminClient,
    AlterConfigOpType,
    ClusterMetadata,
    ConfigEntry,
    ConfigResource,
    ResourceType,
)
from confluent_kafka.cimpl import NewTopic

from evercrawl_core.contracts.codec import Decoder, Schema, bundled_schemas, encode
from evercrawl_core.contracts.records.schemas import Installation, PublishedSchema
from evercrawl_core.contracts.topics import Topic, partition_count, spec_of
from evercrawl_core.errors import BadRecordError, FatalError, UnavailableError
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.topic_reader import TopicReader

CONNECT_SECONDS = 10
LEADER_SECONDS = 35  # Kafka takes over ten seconds to replace a leader that has died


def reach(kafka: Kafka, seconds: float, is_enough: Callable[[ClusterMetadata], bool] = bool) -> ClusterMetadata:
    """The cluster's metadata, as soon as it `is_enough`, or else as it stands when the time is up."""
    errors: list[KafkaError] = []
    config: dict[str, Any] = kafka.client_config() | {"error_cb": errors.append}
    admin = AdminClient(config)
    deadline, metadata = time.monotonic() + seconds, None
    while time.monotonic() < deadline:
        try:
            metadata = admin.list_topics(timeout=2)
        except KafkaException:
            admin.poll(0)
            _raise_refusal(kafka, errors)
            continue
        if is_enough(metadata):
            break
        time.sleep(0.2)
    if metadata is None:
        raise FatalError(
            f"Kafka at {kafka.servers} did not answer within {seconds:g} s. "
            "Check EVERCRAWL_KAFKA, and whether it needs TLS or a login."
        )
    return metadata


def _raise_refusal(kafka: Kafka, errors: list[KafkaError]) -> None:
    """The call itself reports these only as a failure of the transport."""
    for error in errors:
        if error.code() == KafkaError._AUTHENTICATION:
            raise FatalError(
                f"Kafka at {kafka.servers} refused the login. "
                "Check EVERCRAWL_KAFKA_USER, EVERCRAWL_KAFKA_PASSWORD and EVERCRAWL_KAFKA_MECHANISM."
            )
        if error.code() == KafkaError._SSL and "verify failed" in error.str():
            raise FatalError(
                f"Kafka at {kafka.servers} has a certificate that is not trusted. Check EVERCRAWL_KAFKA_CA."
            )


def install_topics(kafka: Kafka, partitions: int | None, replication: int | None, seconds: float) -> int:
    """Safe to repeat. Returns the partition count."""
    metadata = reach(kafka, seconds, lambda found: len(found.brokers) >= (replication or 1))
    replication = replication or min(len(metadata.brokers), 3)
    if replication > len(metadata.brokers):
        raise FatalError(f"--replication {replication} needs as many brokers, and Kafka has {len(metadata.brokers)}.")
    _create(kafka, [Topic.SCHEMAS], 1, replication, seconds)
    recorded = _recorded_partitions(kafka)
    if recorded and partitions and partitions != recorded:
        raise FatalError(f"This installation has {recorded} partitions. Changing that would strand sites.")
    frontier = metadata.topics.get(kafka.name(Topic.FRONTIER))  # Strimzi may have made the topics
    partitions = recorded or partitions or (frontier and len(frontier.partitions)) or spec_of(Topic.FRONTIER).partitions
    _create(kafka, list(Topic), partitions, replication, seconds)
    _check_counts(kafka, reach(kafka, seconds), partitions)
    schemas = {schema.fingerprint.hex(): encode(PublishedSchema(schema.definition)) for schema in bundled_schemas()}
    produce_and_wait(kafka, Topic.SCHEMAS, (schemas | {"installation": encode(Installation(partitions))}).items())
    return partitions


def check_installation(kafka: Kafka) -> int:
    """Returns the partition count."""
    metadata = reach(kafka, CONNECT_SECONDS)
    complete = all(kafka.name(topic) in metadata.topics for topic in Topic)
    partitions = _recorded_partitions(kafka) if complete else None
    if partitions is None:
        raise FatalError(f"Kafka at {kafka.servers} lacks the topics of '{kafka.namespace}'. Run `evercrawl init`.")
    _check_counts(kafka, metadata, partitions)
    return partitions


def produce_and_wait(kafka: Kafka, topic: Topic, records: Iterable[tuple[str | None, bytes]]) -> None:
    failures: list[KafkaError | None] = []
    producer = Producer(kafka.producer_config() | {"delivery.timeout.ms": 30_000})
    for key, value in records:
        producer.produce(kafka.name(topic), value, key, on_delivery=lambda error, _: failures.append(error))
    producer.flush()
    if failure := next(filter(None, failures), None):
        raise FatalError(f"Kafka at {kafka.servers} did not take a record for {kafka.name(topic)}: {failure.str()}.")


class PublishedSchemas:
    """Reads the schemas topic, for a `Decoder` that meets a fingerprint from a later release."""

    def __init__(self, kafka: Kafka) -> None:
        self._topic = _SchemasTopic(kafka)
        self._schemas: list[Schema] = []
        self._lock = threading.Lock()

    def __call__(self) -> list[Schema]:
        with self._lock:
            for record in self._topic.read_on():
                if isinstance(record, PublishedSchema):
                    self._schemas.append(Schema.parse(record.definition))
            return list(self._schemas)


class _SchemasTopic:
    def __init__(self, kafka: Kafka) -> None:
        self._kafka = kafka
        self._reader: TopicReader | None = None
        self._position = 0

    def read_on(self) -> Iterator[PublishedSchema | Installation]:
        """From where the last call stopped, to the end."""
        self._reader = self._reader or TopicReader(self._kafka, Topic.SCHEMAS, "schemas", CONNECT_SECONDS)
        decoder = Decoder()
        for message in self._reader.records({0: self._position}):
            self._position = (message.offset() or 0) + 1
            with suppress(BadRecordError):
                yield decoder.decode(message.value(), PublishedSchema, Installation)  # type: ignore[misc]

    def close(self) -> None:
        if self._reader is not None:
            self._reader.close()


def _recorded_partitions(kafka: Kafka) -> int | None:
    topic, deadline = _SchemasTopic(kafka), time.monotonic() + LEADER_SECONDS
    try:
        while True:
            try:
                return next((r.partitions for r in topic.read_on() if isinstance(r, Installation)), None)
            except UnavailableError as error:  # the topic is new, or has lost its leader
                if time.monotonic() > deadline:
                    raise FatalError(f"Kafka at {kafka.servers}: {error}. Check EVERCRAWL_KAFKA.") from None
                time.sleep(0.2)
    finally:
        topic.close()


def _create(kafka: Kafka, topics: list[Topic], partitions: int, replication: int, seconds: float) -> None:
    in_sync = {"min.insync.replicas": str(min(replication, 2))}
    wanted = [
        NewTopic(
            kafka.name(topic), partition_count(topic, partitions), replication, config=spec_of(topic).config | in_sync
        )
        for topic in topics
    ]
    admin, existing = AdminClient(kafka.client_config()), []
    for name, creation in admin.create_topics(wanted, operation_timeout=seconds, request_timeout=seconds).items():
        try:
            creation.result()
        except KafkaException as error:
            if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                raise FatalError(f"Kafka at {kafka.servers} did not create {name}: {error.args[0].str()}") from None
            existing.append(name)
    if existing:
        _use_the_brokers_clock(kafka, admin, existing, seconds)
    reach(kafka, seconds, lambda found: all(kafka.name(topic) in found.topics for topic in topics))


def _use_the_brokers_clock(kafka: Kafka, admin: AdminClient, names: list[str], seconds: float) -> None:
    """By its producer's clock a record could expire at once, or be refused as lying in the future."""
    entry = ConfigEntry("message.timestamp.type", "LogAppendTime", incremental_operation=AlterConfigOpType.SET)
    topics = [ConfigResource(ResourceType.TOPIC, name, incremental_configs=[entry]) for name in names]
    for topic, change in admin.incremental_alter_configs(topics, request_timeout=seconds).items():
        try:
            change.result()
        except KafkaException as error:
            raise FatalError(f"Kafka at {kafka.servers} did not set up {topic.name}: {error.args[0].str()}") from None


def _check_counts(kafka: Kafka, metadata: ClusterMetadata, partitions: int) -> None:
    for topic in Topic:
        found, wanted = metadata.topics.get(kafka.name(topic)), partition_count(topic, partitions)
        is_free = topic in (Topic.RESPONSES, Topic.PAGES)  # their order does not matter
        if found and not is_free and len(found.partitions) != wanted:
            raise FatalError(
                f"{kafka.name(topic)} has {len(found.partitions)} partitions, and this installation needs {wanted}: "
                "another count would strand records."
            )
