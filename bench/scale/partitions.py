"""A partition on a real file, driven as its owner drives it. The records that would go to Kafka are only counted."""

import heapq
import itertools
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from confluent_kafka import KafkaError

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.records.requests import Request
from evercrawl_core.contracts.records.status import RunState, RunStatus
from evercrawl_core.contracts.topics import key_of
from evercrawl_core.runtime.message import headers_of
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_scheduler.partition.file import PartitionFile
from evercrawl_scheduler.partition.owner import LONGEST_TURN_SECONDS, TURN_SECONDS, TURNS_IN_THE_SLACK
from evercrawl_scheduler.partition.sealed_state import seal_stored_seeds
from evercrawl_scheduler.scheduler import INBOX_KINDS, Scheduler
from evercrawl_scheduler.state.partition_state import PartitionState
from scale.shops import Shop

BATCH = 5000  # records, as a replica reads its changelog
ANSWER_SECONDS = 0.5


@dataclass
class Totals:
    """Of all partitions. The CPU is the scheduler's alone."""

    cpu: float = 0.0
    longest: float = 0.0
    counts: Counter[str] = field(default_factory=Counter)
    asked: set[str] = field(default_factory=set)  # sites that have had a request

    @contextmanager
    def timed(self) -> Iterator[None]:
        started = time.process_time()
        yield
        spent = time.process_time() - started
        self.cpu, self.longest = self.cpu + spent, max(self.longest, spent)


class Record:
    """Like Kafka's message. With no key, it is the partition's end."""

    def __init__(self, offset: int, key: bytes | None = None, value: bytes | None = None) -> None:
        self._offset, self._key, self._value = offset, key, value

    def offset(self) -> int:
        return self._offset

    def key(self) -> bytes | None:
        return self._key

    def value(self) -> bytes | None:
        return self._value

    def error(self) -> KafkaError | None:
        return None if self._key else KafkaError(KafkaError._PARTITION_EOF)


class SimulatedPartition:
    def __init__(self, folder: Path, number: int, shops: list[Shop], totals: Totals) -> None:
        self._folder, self._number, self._totals = folder, number, totals
        self._shops = {shop.site: shop for shop in shops}
        self._decoder = Decoder()
        self._inbox: list[tuple[float, int, bytes]] = []  # a heap, by the time of arrival
        self._order = itertools.count()

    def rebuild(self, changelog: Iterable[tuple[bytes, bytes]]) -> None:
        file = PartitionFile(self._folder, self._number, "topic", self._decoder)
        records = (Record(offset, *entry) for offset, entry in enumerate(changelog))
        while batch := list(itertools.islice(records, BATCH)):
            with self._totals.timed():
                file.apply(batch)
        with self._totals.timed():
            file.apply([Record(file.offset)])

    def take_over(self) -> None:
        """From a current file, with nothing in memory."""
        self.scheduler = self._file = None
        with self._totals.timed():
            keyring = Keyring(None)
            self._file = PartitionFile(self._folder, self._number, "topic", self._decoder)
            self.scheduler = Scheduler(PartitionState(self._file.tables), keyring=keyring)
            seal_stored_seeds(self.scheduler.state, keyring)

    def send(self, record: object, arrives_at: float) -> None:
        heapq.heappush(self._inbox, (arrives_at, next(self._order), encode(record)))

    def turn(self, now: float) -> float:
        """Returns when the next one is due."""
        scheduler, state, inbox = self.scheduler, self.scheduler.state, self._inbox
        with self._totals.timed():
            scheduler.set_clock(now)
            while inbox and inbox[0][0] <= now and not scheduler.should_commit:
                scheduler.receive(self._decoder.decode(heapq.heappop(inbox)[2], *INBOX_KINDS))
                state.inbox.offset += 1
                state.save(state.inbox)
            is_drained = not inbox or inbox[0][0] > now
            scheduler.advance(caught_up=is_drained)
            transaction = state.take_transaction()
            if transaction.changes or transaction.records:
                size = sum(len(key) + len(encode(row) if row else b"") for key, row in transaction.changes.items())
                for topic, record in transaction.records:
                    encode(record), key_of(topic, record), headers_of(record)
                self._file.commit(self._file.offset + len(transaction.changes), is_at_end=True)
                self._totals.counts.update(commits=1, changelog_records=len(transaction.changes), changelog_bytes=size)
            pause = max(min(scheduler.slack / TURNS_IN_THE_SLACK, LONGEST_TURN_SECONDS), TURN_SECONDS)
        for _, record in transaction.records:
            self._take(record, now)
        return now + pause * is_drained

    def _take(self, record: object, now: float) -> None:
        counts = self._totals.counts
        if isinstance(record, Request):
            shop = self._shops[record.site]
            shop.free_at = max(shop.free_at, now) + 1 / record.rate
            answers = shop.answer(record, shop.free_at)
            for answer in answers:
                self.send(answer, shop.free_at + ANSWER_SECONDS)
            self._totals.asked.add(record.site)
            counts["requests"] += 1
            counts["unchanged"] += answers[0].is_unchanged
        elif isinstance(record, RunStatus) and record.state != RunState.RUNNING:
            counts.update({record.state: 1, "products": record.counts.get("product", 0)})
