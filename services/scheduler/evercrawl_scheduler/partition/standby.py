"""Keeps this replica's copies up to date, so that a takeover reads only a tail, and deletes those it need not keep."""

import threading
from collections import defaultdict
from collections.abc import Callable

from confluent_kafka import Consumer, Message, TopicPartition

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import UnavailableError
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_scheduler.partition.changelog import READER_GROUP
from evercrawl_scheduler.partition.file import PartitionFile
from evercrawl_scheduler.partition.membership import Standing


class Standby:
    def __init__(
        self,
        kafka: Kafka,
        files: list[PartitionFile],
        standing: Callable[[], Standing],
        fail: Callable[[BaseException], None],
    ) -> None:
        self._topic = kafka.name(Topic.CHANGELOG)
        # The end shows only in an empty fetch, so one must fit between two turns of a busy owner.
        self._reader = Consumer(kafka.consumer_config(READER_GROUP) | {"fetch.wait.max.ms": 250})
        self._files = files
        self._standing = standing
        self._fail = fail
        self._followed: dict[int, int] = {}  # each file's epoch when the reader took up its place
        self._absences = 0
        self._stopping = False
        self.copies = frozenset[int]()  # the partitions whose files have reached the changelog's end
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._thread.join(1)  # a rebuild need not be waited for

    def _follow(self) -> None:
        try:
            while not self._stopping:
                by_partition: defaultdict[int | None, list[Message]] = defaultdict(list)
                for message in self._reader.consume(5000, 0.2):
                    by_partition[message.partition()].append(message)
                self._start_over_after_an_absence()
                for file in self._files:
                    if file.lock.acquire(blocking=False):
                        try:
                            with file.discarded_if_damaged():
                                self._tend(file, by_partition[file.partition])
                        finally:
                            file.lock.release()
                    else:
                        self._unfollow(file)
        except Exception as error:
            self._fail(error)
        finally:
            self._reader.close()

    def _start_over_after_an_absence(self) -> None:
        if (absences := self._standing().absences) != self._absences:
            self._absences, self.copies = absences, frozenset()
            for file in self._files:
                self._unfollow(file)

    def _tend(self, file: PartitionFile, messages: list[Message]) -> None:
        share, partition, epoch = self._standing().share, file.partition, file.epoch
        if partition in share.spare and (file.offset or partition in self.copies):
            file.discard("other replicas keep it")
        file.discard_if_stale()
        if file.epoch != epoch:
            self.copies -= {partition}
        # What is due to this replica comes first, since the crawl may be waiting for it.
        is_wanted = partition in (share.kept if share.due <= self.copies else share.due)
        if is_wanted or file.offset or partition in self.copies:
            self._feed(file, messages)
        else:
            self._unfollow(file)

    def _feed(self, file: PartitionFile, messages: list[Message]) -> None:
        if self._followed.get(file.partition) != file.epoch:
            self._unfollow(file)
            self._reader.incremental_assign([TopicPartition(self._topic, file.partition, file.offset)])
            self._followed[file.partition] = file.epoch
            return
        try:
            if messages and file.apply(messages):
                self.copies |= {file.partition}
        except UnavailableError:
            self._unfollow(file)  # the next round starts again from the file's offset

    def _unfollow(self, file: PartitionFile) -> None:
        if self._followed.pop(file.partition, None) is not None:
            self._reader.incremental_unassign([TopicPartition(self._topic, file.partition)])
