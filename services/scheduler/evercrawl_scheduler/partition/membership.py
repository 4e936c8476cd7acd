"""Sends this replica's heartbeats, and follows everyone's, on a thread of its own.

A beat is sent only once the last has been read back. So no time passes on the roster while Kafka is down.
"""

import secrets
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from confluent_kafka import Consumer, Message, Producer, TopicPartition

from evercrawl_core.contracts.codec import encode
from evercrawl_core.contracts.records.roster import Heartbeat
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import BadRecordError, UnavailableError
from evercrawl_core.runtime.kafka.clients import log_client_error
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.replica import Replica
from evercrawl_scheduler.partition.roster import Roster, Share

BEAT_SECONDS = 0.5
LOST_BEAT_SECONDS = 8
RECENT_BEATS = 1000  # what a new replica reads first: enough to know a hundred others
FAREWELL_SECONDS = 2
_TAIL = -2000  # librdkafka's RD_KAFKA_OFFSET_TAIL_BASE, which its Python client does not name


@dataclass(frozen=True)
class Standing:
    share: Share
    confirmed_at: float  # when the last beat that was read back had been sent, on the monotonic clock
    absences: int = 0  # how often the others took this replica for dead
    kafka_lead: float = 0.0  # Kafka's clock less the monotonic one, by that beat


class Membership:
    def __init__(
        self, replica: Replica, copies: Callable[[], frozenset[int]], troubled: Callable[[], list[int]]
    ) -> None:
        self._replica = replica
        self._name = replica.identity.name
        self._troubled = troubled
        self._copies = copies
        self._topic = replica.kafka.name(Topic.ROSTER)
        self._roster = Roster(replica.partitions)
        self._awaited: Heartbeat | None = None
        self._sent_at = 0.0
        self._stopping = False
        self.standing = Standing(Share(), 0.0)
        self._thread = threading.Thread(target=self._take_part, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._thread.join()

    def _take_part(self) -> None:
        kafka = self._replica.kafka
        # Beats must not pile up during an outage: arriving together, they would make all other replicas seem dead.
        at_once = {"linger.ms": 0, "enable.idempotence": False, "delivery.timeout.ms": LOST_BEAT_SECONDS * 1000}
        producer = Producer(kafka.producer_config() | at_once | {"error_cb": log_client_error})
        try:
            with closing(Consumer(kafka.consumer_config(Topic.ROSTER))) as consumer:
                consumer.assign([TopicPartition(self._topic, 0, _TAIL - RECENT_BEATS)])
                is_in_place = False  # a beat sent before that could lie beyond what is read
                while not self._stopping:
                    wait = self._sent_at + (LOST_BEAT_SECONDS if self._awaited else BEAT_SECONDS) - time.monotonic()
                    if wait <= 0 and is_in_place:
                        self._beat(producer)
                    elif (message := consumer.poll(min(wait, 0.2) if is_in_place else 0.2)) is not None:
                        is_in_place = True
                        self._read(message)
                self._bid_farewell(producer)
                producer.flush(FAREWELL_SECONDS)
        except Exception as error:
            self._replica.stop(error)
        producer.purge(blocking=False)

    def _bid_farewell(self, producer: Producer) -> None:
        producer.produce(self._topic, encode(Heartbeat(self._name, 0, [], is_leaving=True)), partition=0)

    def _beat(self, producer: Producer) -> None:
        if self._name != self._replica.identity.name:
            self._bid_farewell(producer)
            self._name = self._replica.identity.name
        token, is_leaving = secrets.randbits(62), self._replica.is_stopping
        self._awaited = Heartbeat(self._name, token, sorted(self._copies()), is_leaving, self._troubled())
        self._sent_at = time.monotonic()
        producer.produce(self._topic, encode(self._awaited), partition=0)
        producer.poll(0)

    def _read(self, message: Message) -> None:
        with suppress(BadRecordError, UnavailableError):
            beat: Heartbeat = self._replica.decoder.decode(None if message.error() else message.value(), Heartbeat)
            name, standing = self._name, self.standing
            if standing.confirmed_at and beat.replica == name and name not in self._roster:
                log.warning("the other schedulers had taken this one for dead")
                standing = replace(standing, absences=standing.absences + 1)
            self._roster.note(beat)
            if beat == self._awaited:
                self._awaited, kafka_lead = None, message.timestamp()[1] / 1000 - self._sent_at
                standing = replace(standing, confirmed_at=self._sent_at, kafka_lead=kafka_lead)
            if standing.confirmed_at:  # until then, the roster may speak of this replica's last process
                self.standing = replace(standing, share=self._roster.share_of(name))
