from contextlib import closing

import pytest
from confluent_kafka import Producer

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import UnavailableError
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.topic_reader import TopicReader


def test_only_what_is_committed_is_read_though_markers_end_the_partition(own_cluster):
    own_cluster.init(partitions=2)
    kafka = own_cluster.kafka
    producer = Producer(kafka.producer_config() | {"transactional.id": kafka.name("test")})
    producer.init_transactions(60)
    for value in (b"first", b"aborted", b"second", b"aborted"):
        producer.begin_transaction()
        producer.produce(kafka.name(Topic.FRONTIER), value, partition=1)
        assert producer.flush(30) == 0
        (producer.abort_transaction if value == b"aborted" else producer.commit_transaction)(30)

    with closing(TopicReader(kafka, Topic.FRONTIER, "test", 30)) as reader:
        assert [one.value() for one in reader.records()] == [b"first", b"second"]
        assert [one.value() for one in reader.records({1: 1})] == [b"second"]
        assert list(reader.records({0: 0})) == []


def test_a_kafka_that_does_not_answer_is_not_taken_for_an_empty_topic():
    reader = TopicReader(Kafka("", "test"), Topic.FRONTIER, "test", 0.2)
    with closing(reader), pytest.raises(UnavailableError, match=r"test\.frontier cannot be read"):
        list(reader.records({0: 0}))
