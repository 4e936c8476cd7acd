"""The one consumer loop: it polls, rebalances, pauses and commits, and gives each partition to a worker.

The consumer lives on a thread of its own, so that a rebalance can wait for workers on the event loop.
"""

import asyncio
import time
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, Protocol, TypeVar

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from evercrawl_core.contracts.topics import FETCHED_TOPICS, Topic, partition_of
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.kafka.clients import SESSION_SECONDS, Kafka, log_client_error
from evercrawl_core.runtime.kafka.progress import Checkpoint
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.message import Message
from evercrawl_core.runtime.stage import Ownership

T = TypeVar("T")
Place = tuple[str, int]
# What a killed fetcher has not committed costs a shop a request. Any other repeat is cheaper than more commits.
COMMIT_SECONDS, FETCHER_COMMIT_SECONDS = 2.0, 0.5
POLL_SECONDS, IDLE_POLL_SECONDS = 0.1, 0.25  # a record ends the wait; a worker with room again does not
CONFIRM_SECONDS = 3
GRACE_SECONDS = 3.0
LAST_COMMIT_SECONDS = 5
BATCH_RECORDS = 250
BATCH_BYTES = 2 * 2**20
_REBALANCING = (KafkaError.ILLEGAL_GENERATION, KafkaError.REBALANCE_IN_PROGRESS)


class Assignment(Ownership):
    """An ownership that the consumer group grants, and renews by accepting commits."""

    topic: Topic

    def __init__(self, topic: Topic, partition: int, partitions: int, fail: Callable[[BaseException], None]) -> None:
        super().__init__(time.monotonic())
        self.topic = topic
        self.partition = partition
        self._partitions = partitions
        self.inherited: Checkpoint | None = None
        self.fail = fail
        self.confirmed_at = self.since
        self.is_at_end = False

    def holds(self, name: str) -> bool:
        return partition_of(name, self._partitions) == self.partition

    @property
    def is_confirmed(self) -> bool:
        return time.monotonic() - self.confirmed_at < SESSION_SECONDS - CONFIRM_SECONDS


class Worker(Protocol):
    """Lives on the event loop, for as long as its assignment."""

    @property
    def held(self) -> int: ...

    @property
    def load(self) -> float:
        """At 1 it is full, and its partition is paused until half of that is done."""

    def accept(self, message: Message) -> None: ...

    def checkpoint(self) -> Checkpoint | None: ...

    async def close(self, grace: float) -> None: ...


class ConsumerLoop:
    def __init__(
        self,
        kafka: Kafka,
        group: str,
        partitions: int,
        new_workers: Mapping[Topic, Callable[[Assignment], Worker]],
        on_join: Callable[[], None],
        gather_seconds: float = 0,
    ) -> None:
        self._topics = {kafka.name(topic): topic for topic in new_workers}
        self._partitions = partitions
        self._new_workers = new_workers
        for topic in new_workers:
            metrics.DEAD_LETTERS.labels(topic)  # a counter that is born at 1 shows no increase
        is_fetching = new_workers.keys() & FETCHED_TOPICS
        self._commit_seconds = FETCHER_COMMIT_SECONDS if is_fetching else COMMIT_SECONDS
        self._on_join = on_join
        self._gather_seconds = gather_seconds
        self._loop = asyncio.get_running_loop()
        callbacks = {"on_commit": self._on_commit, "error_cb": log_client_error}
        self._consumer = Consumer(kafka.consumer_config(group) | callbacks)
        self._assignments: dict[Place, Assignment] = {}
        self._workers: dict[Place, Worker] = {}
        self._paused: set[Place] = set()
        self._batch: list[tuple[Place, Message | None]] = []  # None marks the end of a partition
        self._committed: dict[Place, Checkpoint] = {}
        self._committing: dict[Place, Checkpoint] = {}
        self._commit_sent_at = 0.0
        self._stopping = False
        self._failure: BaseException | None = None

    async def run(self) -> None:
        await asyncio.to_thread(self._consume)
        if self._failure:
            raise self._failure

    def stop(self, failure: BaseException | None = None) -> None:
        self._failure = self._failure or failure
        self._stopping = True

    def _consume(self) -> None:
        self._consumer.subscribe(
            list(self._topics),
            on_assign=lambda _, partitions: self._take(partitions),
            on_revoke=lambda _, partitions: self._give_up(_places(partitions), still_ours=True),
            on_lost=lambda _, partitions: self._give_up(_places(partitions), still_ours=False),
        )
        try:
            while not self._stopping:
                has_more = self._poll()
                batch, self._batch = self._batch, []
                self._pause_the_full(self._on_loop(self._dispatch(batch)))
                self._commit_if_due()
                if batch and not has_more and not self._paused:
                    time.sleep(self._gather_seconds)
        finally:
            self._give_up(list(self._assignments), still_ours=True)
            self._consumer.close()

    def _on_loop(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _poll(self) -> bool:
        """Whether it filled the batch."""
        timeout, size = POLL_SECONDS if self._paused else IDLE_POLL_SECONDS, 0
        while len(self._batch) < BATCH_RECORDS and size < BATCH_BYTES:
            polled = self._consumer.poll(timeout)
            if polled is None:
                return False
            timeout = 0
            place, error = (polled.topic() or "", polled.partition() or 0), polled.error()
            if error is None:
                headers: Any = polled.headers() or []
                present = {name: value for name, value in headers if value is not None}
                message = Message(polled.offset() or 0, polled.key(), polled.value(), present)
                self._batch.append((place, message))
                size += message.size
            elif error.code() == KafkaError._PARTITION_EOF:
                self._batch.append((place, None))
            elif error.fatal():
                raise FatalError(f"Kafka's consumer failed: {error.str()}.")
            else:
                log_client_error(error)
        return True

    async def _dispatch(self, batch: list[tuple[Place, Message | None]]) -> dict[Place, float]:
        for place, message in batch:
            if place in self._workers:
                self._assignments[place].is_at_end = message is None
                if message:
                    self._workers[place].accept(message)
        metrics.HELD.set(sum(worker.held for worker in self._workers.values()))
        return {place: worker.load for place, worker in self._workers.items()}

    def _pause_the_full(self, loads: dict[Place, float]) -> None:
        full = {place for place, load in loads.items() if load >= (0.5 if place in self._paused else 1)}
        for change, places in (
            (self._consumer.pause, full - self._paused),
            (self._consumer.resume, self._paused - full),
        ):
            if places:
                change([TopicPartition(*place) for place in places])
        self._paused = full
        metrics.PAUSED.set(len(full))

    def _take(self, partitions: list[TopicPartition]) -> None:
        if self._stopping:
            return  # closing the consumer serves a rebalance that was under way
        assignments = {
            place: Assignment(self._topics[place[0]], place[1], self._partitions, self.stop)
            for place in _places(partitions)
        }
        for place, checkpoint in self._read_checkpoints(partitions).items():
            assignments[place].inherited = checkpoint
        self._on_loop(self._open_workers(assignments))
        log.info("partitions assigned", added=len(assignments), owned=len(self._assignments))
        self._on_join()

    def _read_checkpoints(self, partitions: list[TopicPartition]) -> dict[Place, Checkpoint]:
        try:
            found = self._consumer.committed(partitions, timeout=10) if partitions else []
        except KafkaException as error:
            log.warning("some finished records may be handled again", cause=error.args[0].str())
            return {}
        return {(p.topic, p.partition): Checkpoint(p.offset, p.metadata or "") for p in found if p.offset >= 0}

    async def _open_workers(self, assignments: dict[Place, Assignment]) -> None:
        for place, assignment in assignments.items():
            self._workers[place] = self._new_workers[assignment.topic](assignment)
            self._assignments[place] = assignment
        metrics.PARTITIONS.set(len(self._assignments))

    def _give_up(self, places: list[Place], *, still_ours: bool) -> None:
        places = [place for place in places if place in self._assignments]
        if not places:
            return
        self._batch[:] = [item for item in self._batch if item[0] not in places]
        checkpoints = self._on_loop(self._close_workers(places, GRACE_SECONDS if still_ours else 0))
        if paused := self._paused.intersection(places):  # a pause would outlast the assignment
            self._consumer.resume([TopicPartition(*place) for place in paused])
            self._paused -= paused
        if still_ours and checkpoints:
            self._commit_for_the_last_time(checkpoints)
        log.info(
            "partitions revoked" if still_ours else "partitions lost", removed=len(places), owned=len(self._assignments)
        )

    def _commit_for_the_last_time(self, checkpoints: dict[Place, Checkpoint]) -> None:
        """A rebalance that is under way refuses commits. The partitions stay ours until a poll hands them over."""
        deadline = time.monotonic() + LAST_COMMIT_SECONDS
        while True:
            try:
                self._consumer.commit(offsets=_offsets(checkpoints), asynchronous=False)
                return
            except KafkaException as error:
                if error.args[0].code() not in _REBALANCING or time.monotonic() > deadline:
                    log.warning("some finished records will be handled again", cause=error.args[0].str())
                    return
            time.sleep(0.05)

    async def _close_workers(self, places: list[Place], grace: float) -> dict[Place, Checkpoint]:
        for place in places:
            self._assignments[place].end(is_lost=not grace)
        await asyncio.gather(*(self._workers[place].close(grace) for place in places))
        checkpoints = await self._checkpoints()
        for place in places:
            del self._assignments[place], self._workers[place]
            self._committed.pop(place, None)
        metrics.PARTITIONS.set(len(self._assignments))
        return checkpoints

    async def _checkpoints(self) -> dict[Place, Checkpoint]:
        return {place: point for place, worker in self._workers.items() if (point := worker.checkpoint())}

    def _commit_if_due(self) -> None:
        now = time.monotonic()
        if self._committing or now - self._commit_sent_at < self._commit_seconds:
            return
        checkpoints = self._on_loop(self._checkpoints())
        news = {place: point for place, point in checkpoints.items() if point != self._committed.get(place)}
        if not news and any(
            now - assignment.confirmed_at > CONFIRM_SECONDS for assignment in self._assignments.values()
        ):
            news = dict(list(checkpoints.items())[:1])  # any accepted commit proves that we are still a member
        if news:
            self._committing, self._commit_sent_at = news, now
            self._consumer.commit(offsets=_offsets(news), asynchronous=True)

    def _on_commit(self, error: KafkaError | None, partitions: list[TopicPartition]) -> None:
        sent, self._committing = self._committing, {}
        if sent and not error and not any(partition.error for partition in partitions):
            self._committed |= {place: point for place, point in sent.items() if place in self._assignments}
            for assignment in self._assignments.values():
                assignment.confirmed_at = max(assignment.confirmed_at, self._commit_sent_at)


def _places(partitions: list[TopicPartition]) -> list[Place]:
    return [(partition.topic, partition.partition) for partition in partitions]


def _offsets(checkpoints: Mapping[Place, Checkpoint]) -> list[TopicPartition]:
    return [TopicPartition(*place, point.offset, point.metadata) for place, point in checkpoints.items()]
