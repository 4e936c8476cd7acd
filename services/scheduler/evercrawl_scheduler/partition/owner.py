"""Drives one partition's scheduler on a thread of its own: take over, then read, decide and commit, in turns."""

import threading
import time
from collections import deque

from confluent_kafka import KafkaException

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import Report, SeedOrder, Verdict
from evercrawl_core.contracts.records.requests import Request
from evercrawl_core.contracts.records.status import RunStatus
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import BadRecordError, UnavailableError, UnreadableRecordError
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.kafka.assignment import Assignment
from evercrawl_core.runtime.kafka.dead_letters import dead_letter
from evercrawl_core.runtime.kafka.progress import Checkpoint
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.message import Message
from evercrawl_core.runtime.replica import Replica
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_scheduler.partition.changelog import Changelog
from evercrawl_scheduler.partition.file import PartitionFile
from evercrawl_scheduler.partition.sealed_state import seal_stored_seeds, sealed_order
from evercrawl_scheduler.scheduler import INBOX_KINDS, Scheduler
from evercrawl_scheduler.state.partition_state import PartitionState, Transaction

# A transaction costs the brokers tens of milliseconds, however small it is. So turns lengthen while hosts have work.
TURN_SECONDS, LONGEST_TURN_SECONDS, TURNS_IN_THE_SLACK = 0.4, 1.2, 5
NOTICE_SECONDS = 0.3  # its successor may have fenced it before it has heard that it should end
MAX_HELD = 10_000
MAX_HELD_BYTES = 8 * 2**20


class PartitionOwner:
    def __init__(
        self, replica: Replica, assignment: Assignment, file: PartitionFile, keyring: Keyring, kafka_lead: float
    ) -> None:
        self._replica = replica
        self.assignment = assignment
        self._file = file
        self._keyring = keyring
        self._kafka_lead = kafka_lead
        # A message stays here until it is committed, so that a failed transaction needs no seek.
        self._inbox: deque[Message] = deque()
        self._bytes_in = self._bytes_out = 0
        self._offset: int | None = None  # known once it has taken over
        self._is_at_end = False
        self.turned_at = time.monotonic()
        self._ending = threading.Event()
        self._thread = threading.Thread(target=self._own, daemon=True)
        self._thread.start()

    @property
    def held(self) -> int:
        return len(self._inbox)

    @property
    def load(self) -> float:
        return max(self.held / MAX_HELD, (self._bytes_in - self._bytes_out) / MAX_HELD_BYTES)

    def accept(self, message: Message | None) -> None:
        """None marks the end of the input."""
        self._is_at_end = message is None
        if message:
            self._bytes_in += message.size
            self._inbox.append(message)

    def checkpoint(self) -> Checkpoint | None:
        """The group's offset shows the lag. It trails the changelog's, which is the one that counts."""
        return None if self._offset is None else Checkpoint(self._offset)

    def end(self) -> None:
        self._ending.set()

    def join(self, seconds: float) -> None:
        self._thread.join(max(seconds, 0))

    def _own(self) -> None:
        try:
            with self._file.lock, self._file.discarded_if_damaged():
                self._file.epoch += 1
                while not self._ending.is_set():
                    self._serve_until_void()
        except Exception as error:
            self.assignment.fail(error)
        metrics.BACKLOG.labels(self.assignment.partition).set(0)

    def _serve_until_void(self) -> None:
        changelog = Changelog(self._replica.kafka, self._file)
        try:
            changelog.take_over(lambda: not self._ending.is_set())
            scheduler = Scheduler(PartitionState(self._file.tables), self._replica.live.rate_of, self._keyring)
            seal_stored_seeds(scheduler.state, self._keyring)
            self._offset = scheduler.state.inbox.offset
            log.info("partition taken over", partition=self.assignment.partition, changelog_offset=self._file.offset)
            while not self._ending.is_set():
                started = time.monotonic()
                if not self._take_turn(scheduler, changelog):
                    turn = max(min(scheduler.slack / TURNS_IN_THE_SLACK, LONGEST_TURN_SECONDS), TURN_SECONDS)
                    self._ending.wait(turn - (time.monotonic() - started))
            return
        except (KafkaException, UnavailableError) as error:
            if not self._ending.wait(NOTICE_SECONDS):
                log.warning("partition must be taken over again", partition=self.assignment.partition, cause=str(error))
        finally:
            self._file.rollback()
            changelog.close()
        # A replica that has just woken may not know yet that it lost the partition, and would fence its successor.
        failed_at = time.monotonic()
        while self.assignment.confirmed_at < failed_at and not self._ending.wait(0.1):
            pass

    def _take_turn(self, scheduler: Scheduler, changelog: Changelog) -> bool:
        """Returns whether input was left over."""
        state, started, is_at_end = scheduler.state, time.monotonic(), self._is_at_end
        messages, taken = self._inbox.copy(), 0
        scheduler.set_clock(time.time(), started, started + self._kafka_lead)
        for message in messages:
            if scheduler.should_commit:
                break
            taken += 1
            if message.offset >= state.inbox.offset:
                self._receive(scheduler, message)
                state.inbox.offset = message.offset + 1
                state.save(state.inbox)
        is_drained = taken == len(messages)
        scheduler.advance(caught_up=is_drained and is_at_end and self.assignment.is_confirmed)
        transaction = state.take_transaction()
        if transaction.changes or transaction.records:
            with metrics.calling(metrics.Dependency.KAFKA):
                changelog.commit(transaction)
            self._observe(scheduler, transaction, taken, time.monotonic() - started)
        self._offset, self.turned_at = state.inbox.offset, time.monotonic()
        for _ in range(taken):
            self._bytes_out += self._inbox.popleft().size
        return not is_drained

    def _receive(self, scheduler: Scheduler, message: Message) -> None:
        try:
            record = self._replica.decoder.decode(message.value, *INBOX_KINDS)
            scheduler.receive(sealed_order(record, self._keyring) if isinstance(record, SeedOrder) else record)
            self._replica.breaker.note_success(Topic.FRONTIER)
            if ticket := message.ticket:
                log.debug("handled", topic=Topic.FRONTIER, site=ticket.site, request_id=ticket.request_id)
        except BadRecordError as error:
            if message.ticket or not isinstance(error, UnreadableRecordError):
                self._replica.breaker.note_failure(Topic.FRONTIER, str(error))
            letter = dead_letter(self._replica.service, self.assignment, message, str(error))
            scheduler.state.emit(Topic.DEAD_LETTERS, letter)
            if ticket := message.ticket:  # it was a report or a verdict, and nothing tells which
                scheduler.receive(Report(ticket, Outcome.DEAD_LETTER, letter.reason))
                scheduler.receive(Verdict(ticket, 0, letter.reason))

    def _observe(self, scheduler: Scheduler, transaction: Transaction, taken: int, seconds: float) -> None:
        metrics.RECORD_SECONDS.labels(Topic.FRONTIER).observe(seconds)
        metrics.RECORDS.labels(Topic.FRONTIER).inc(taken)
        metrics.BACKLOG.labels(self.assignment.partition).set(scheduler.waiting)
        for topic, record in transaction.records:
            if isinstance(record, Request):
                log.debug("released", site=record.site, request_id=record.ticket.request_id, url=record.url)
            elif topic == Topic.PRODUCTS and isinstance(record, RunStatus):
                metrics.RUNS.labels(record.state).inc()
                log.info("run ended", site=record.site, run_id=record.run_id, state=record.state, reason=record.reason)
