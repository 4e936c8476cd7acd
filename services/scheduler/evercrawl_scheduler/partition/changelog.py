"""A partition's transactions: its rows, its outgoing records and its input offset commit as one.

The input offset is a row like any other. `send_offsets_to_transaction` is not used: it hangs while the
group's coordinator is down, and would not fence a transaction that only a timer started.
"""

from collections.abc import Callable
from contextlib import closing

from confluent_kafka import KafkaError, KafkaException, Message, Producer, TopicCollection
from confluent_kafka.admin import AdminClient

from evercrawl_core.contracts.codec import encode
from evercrawl_core.contracts.topics import Topic, key_of
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.topic_reader import TopicReader
from evercrawl_core.runtime.message import headers_of
from evercrawl_scheduler.partition.file import PartitionFile
from evercrawl_scheduler.state.partition_state import Transaction

CALL_SECONDS = 20
READER_GROUP = "scheduler-changelog"


def changelog_topic_id(kafka: Kafka) -> str:
    admin, name = AdminClient(kafka.client_config()), kafka.name(Topic.CHANGELOG)
    try:
        return str(admin.describe_topics(TopicCollection([name]), request_timeout=CALL_SECONDS)[name].result().topic_id)
    except KafkaException as error:
        raise FatalError(f"Kafka at {kafka.servers} did not describe {name}: {error.args[0].str()}.") from None


def changelog_reader(kafka: Kafka) -> TopicReader:
    return TopicReader(kafka, Topic.CHANGELOG, READER_GROUP, CALL_SECONDS)


class Changelog:
    """After any KafkaException it is spent: what was committed is unknown until a new one has taken over."""

    def __init__(self, kafka: Kafka, file: PartitionFile) -> None:
        self._kafka = kafka
        self._file = file
        self._topic = kafka.name(Topic.CHANGELOG)
        transactions = {"transactional.id": kafka.name(f"scheduler-{file.partition}"), "transaction.timeout.ms": 30_000}
        self._producer = Producer(kafka.producer_config() | transactions)

    def take_over(self, is_wanted: Callable[[], bool]) -> None:
        """Fences the last owner, then brings the file up to all that it committed."""
        self._producer.init_transactions(CALL_SECONDS)
        with closing(changelog_reader(self._kafka)) as reader:
            self._file.discard_if_stale()
            if self._file.offset > reader.end_offset(self._file.partition):
                self._file.discard("it is ahead of its changelog")
            for messages in reader.batches({self._file.partition: self._file.offset}):
                if not is_wanted():
                    raise UnavailableError("the changelog was not read to its end")
                if messages:
                    self._file.apply(messages)
            self._file.finish_rebuilding()

    def commit(self, transaction: Transaction) -> None:
        """Kafka first: the file may lag behind the changelog, and never leads it."""
        end = self._file.offset

        def note_end(error: KafkaError | None, message: Message) -> None:
            nonlocal end
            end = end if error else max(end, (message.offset() or 0) + 1)

        self._producer.begin_transaction()
        for key, row in transaction.changes.items():
            value = None if row is None else encode(row)
            self._producer.produce(self._topic, value, key, self._file.partition, on_delivery=note_end)
        for topic, record in transaction.records:
            name, headers = self._kafka.name(topic), headers_of(record)
            self._producer.produce(name, encode(record), key_of(topic, record), headers=headers)
        self._producer.commit_transaction(CALL_SECONDS)
        self._file.commit(end, is_at_end=True)

    def close(self) -> None:
        self._producer.purge(blocking=False)
