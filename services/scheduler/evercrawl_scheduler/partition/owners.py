"""Runs an owner for each partition that the roster gives to this replica, and feeds it from `frontier`."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import closing

from confluent_kafka import Consumer, TopicPartition

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.kafka.assignment import Assignment, Place
from evercrawl_core.runtime.kafka.clients import SESSION_SECONDS, log_client_error
from evercrawl_core.runtime.kafka.polling import Poller
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.replica import Replica
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_scheduler.partition.file import PartitionFile
from evercrawl_scheduler.partition.membership import Standing
from evercrawl_scheduler.partition.owner import PartitionOwner

LAST_TURN_SECONDS = 3
STUCK_SECONDS, SHUNNED_SECONDS = 30, 120


class Owners:
    def __init__(
        self, replica: Replica, files: list[PartitionFile], keyring: Keyring, standing: Callable[[], Standing]
    ) -> None:
        self._replica = replica
        self._files = files
        self._keyring = keyring
        self._standing = standing
        self._topic = replica.kafka.name(Topic.FRONTIER)
        self._consumer = Consumer(replica.kafka.consumer_config(Topic.FRONTIER) | {"error_cb": log_client_error})
        self._poller = Poller(self._consumer)
        self._fed: set[Place] = set()
        self._stopping = False
        self._stuck_at = [-math.inf] * len(files)
        self.by_place: dict[Place, PartitionOwner] = {}  # replaced and never changed, since other threads read it
        metrics.DEAD_LETTERS.labels(Topic.FRONTIER)  # a counter that is born at 1 shows no increase
        self._thread = threading.Thread(target=self._serve, daemon=True)

    @property
    def troubled(self) -> list[int]:
        """The partitions that another replica would serve better, as when a broker or the disk does not answer here."""
        since = time.monotonic() - SHUNNED_SECONDS
        return [partition for partition, at in enumerate(self._stuck_at) if at > since or not self._thread.ident]

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        if self._thread.is_alive():
            self._thread.join()

    def _serve(self) -> None:
        try:
            with closing(self._consumer):
                while not self._stopping:
                    self._obey(self._standing())
                    for place, message in self._poller.poll()[0]:
                        self.by_place[place].accept(message)
                    self._poller.pause_the_full({place: self.by_place[place].load for place in self._fed})
        except Exception as error:
            self._replica.stop(error)
        deadline = time.monotonic() + LAST_TURN_SECONDS
        for owner in self.by_place.values():
            owner.end()
        for owner in self.by_place.values():
            owner.join(deadline - time.monotonic())

    def _obey(self, standing: Standing) -> None:
        owned, now = {(self._topic, partition) for partition in standing.share.owned}, time.monotonic()
        if now - standing.confirmed_at > SESSION_SECONDS:  # on old news, it might fence the true owner
            owned &= self.by_place.keys()
        if owned != self.by_place.keys():
            self._give_up(self.by_place.keys() - owned)
            self.by_place = {place: self.by_place.get(place) or self._new_owner(place[1]) for place in sorted(owned)}
            log.info("partitions placed", owned=sorted(standing.share.owned), kept=sorted(standing.share.kept))
        for place, owner in self.by_place.items():
            owner.assignment.confirmed_at = standing.confirmed_at
            if standing.confirmed_at - owner.turned_at > STUCK_SECONDS:
                self._stuck_at[place[1]] = now
            if place not in self._fed and (start := owner.checkpoint()):
                self._consumer.incremental_assign([TopicPartition(*place, start.offset)])
                self._fed.add(place)

    def _new_owner(self, partition: int) -> PartitionOwner:
        assignment = Assignment(Topic.FRONTIER, partition, self._replica.partitions, self._replica.stop)
        return PartitionOwner(
            self._replica, assignment, self._files[partition], self._keyring, self._standing().kafka_lead
        )

    def _give_up(self, places: set[Place]) -> None:
        """Nothing waits for them. The next owner fences a turn that is under way, and does it again."""
        for place in places:
            self.by_place[place].end()
        if fed := self._fed & places:
            self._poller.forget(fed)
            self._consumer.incremental_unassign([TopicPartition(*place) for place in fed])
            self._fed -= fed
