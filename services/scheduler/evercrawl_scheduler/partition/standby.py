"""Follows the changelog of the partitions that this replica does not own, so that a takeover reads only a tail."""

import threading
from collections import defaultdict
from collections.abc import Callable

from confluent_kafka import Consumer, Message, TopicPartition

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import UnavailableError
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_scheduler.partition.changelog import READER_GROUP
from evercrawl_scheduler.partition.file import PartitionFile


class Standby:
    def __init__(self, kafka: Kafka, files: list[PartitionFile], fail: Callable[[BaseException], None]) -> None:
        self._topic = kafka.name(Topic.CHANGELOG)
        self._reader = Consumer(kafka.consumer_config(READER_GROUP))
        self._files = files
        self._fail = fail
        self._followed: dict[int, int] = {}  # each file's epoch when the reader took up its place
        self._behind = {file.partition for file in files}
        self._stopping = False
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    @property
    def has_caught_up(self) -> bool:
        return not self._behind

    def stop(self) -> None:
        self._stopping = True
        self._thread.join()

    def _follow(self) -> None:
        try:
            while not self._stopping:
                by_partition: defaultdict[int | None, list[Message]] = defaultdict(list)
                for message in self._reader.consume(5000, 0.2):
                    by_partition[message.partition()].append(message)
                for file in self._files:
                    if file.lock.acquire(blocking=False):
                        try:
                            self._feed(file, by_partition[file.partition])
                        finally:
                            file.lock.release()
                    else:
                        self._unfollow(file)
        except Exception as error:
            self._fail(error)
        finally:
            self._reader.close()

    def _feed(self, file: PartitionFile, messages: list[Message]) -> None:
        file.discard_if_stale()
        if self._followed.get(file.partition) != file.epoch:
            self._unfollow(file)
            self._reader.incremental_assign([TopicPartition(self._topic, file.partition, file.offset)])
            self._followed[file.partition] = file.epoch
            return
        try:
            if messages and file.apply(messages):
                self._behind.discard(file.partition)
        except UnavailableError:
            self._unfollow(file)  # the next round starts again from the file's offset

    def _unfollow(self, file: PartitionFile) -> None:
        if self._followed.pop(file.partition, None) is not None:
            self._reader.incremental_unassign([TopicPartition(self._topic, file.partition)])
