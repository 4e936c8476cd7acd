"""The one consumer loop: it polls, rebalances and commits, and gives each partition to a worker.

The consumer lives on a thread of its own, so that a rebalance can wait for workers on the event loop.
It is a static member of its group, so a process that restarts within the session gets its partitions back at once.
"""

import asyncio
import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from confluent_kafka import OFFSET_STORED, Consumer, KafkaError, KafkaException, TopicPartition

from evercrawl_core.contracts.topics import FETCHED_TOPICS, Topic, partition_count
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.identity import Identity
from evercrawl_core.runtime.kafka.assignment import Assignment, Place, Reader, Worker
from evercrawl_core.runtime.kafka.clients import SESSION_SECONDS, Kafka, log_client_error
from evercrawl_core.runtime.kafka.polling import Batch, Poller
from evercrawl_core.runtime.kafka.progress import Checkpoint
from evercrawl_core.runtime.logs import log
from evercrawl_core.web.urls import digest

T = TypeVar("T")
# What a killed fetcher has not committed costs a shop a request. Any other repeat is cheaper than more commits.
COMMIT_SECONDS, FETCHER_COMMIT_SECONDS = 2.0, 0.5
IDLE_COMMITS = 2  # with no news, it commits only so many times less often
GRACE_SECONDS = 3.0
LAST_COMMIT_SECONDS = 5
NAMESAKE_SECONDS = 20
ASIDE_SECONDS = 30
_REBALANCING = (KafkaError.ILLEGAL_GENERATION, KafkaError.REBALANCE_IN_PROGRESS)


@dataclass(frozen=True)
class Member:
    group: str
    identity: Identity
    on_join: Callable[[], None]
    is_cut_off: Callable[[], bool]
    outsiders: Callable[[], Mapping[Place, Reader]]  # the group does not give out their partitions, but shows their lag


class ConsumerLoop:
    def __init__(
        self,
        kafka: Kafka,
        member: Member,
        partitions: int,
        new_workers: Mapping[Topic, Callable[[Assignment], Worker]],
        gather_seconds: float,
    ) -> None:
        callbacks = {"on_commit": self._on_commit, "error_cb": log_client_error}
        self._config = kafka.consumer_config(member.group) | callbacks
        self._member = member
        self._topics = {kafka.name(topic): topic for topic in new_workers}
        self._partitions = partitions
        self._new_workers = new_workers
        for topic in new_workers:
            metrics.DEAD_LETTERS.labels(topic)  # a counter that is born at 1 shows no increase
        is_fetching = new_workers.keys() & FETCHED_TOPICS
        self._commit_seconds = FETCHER_COMMIT_SECONDS if is_fetching else COMMIT_SECONDS
        self._gather_seconds = gather_seconds
        self._loop = asyncio.get_running_loop()
        self._assignments: dict[Place, Assignment] = {}
        self._workers: dict[Place, Worker] = {}
        self._committed: dict[Place, Checkpoint] = {}
        self._committing: dict[Place, Checkpoint] = {}
        self._uncommitted: dict[Place, Checkpoint] = {}  # of the partitions that it has just lost
        self._commit_sent_at = 0.0
        self._commits = itertools.count()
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
        """A coordinator's failover can fence a static member. If that keeps happening, another has the same name."""
        fenced_at = deque([-math.inf] * 2, maxlen=2)
        while not self._stopping:
            try:
                self._be_a_member()
                self._stand_aside()
            except KafkaException as error:
                cause = error.args[0].str()
                if "fenced" not in cause:  # the client gives every fatal error the same code
                    raise FatalError(f"Kafka's consumer failed: {cause}.") from None
                log.warning("joining the group anew", cause=cause)
                if time.monotonic() - fenced_at[0] < NAMESAKE_SECONDS:
                    self._member.identity.rename()
                fenced_at.append(time.monotonic())

    def _stand_aside(self) -> None:
        """Not for good, since the others may have left for the same reason, and the last should stay."""
        deadline = time.monotonic() + ASIDE_SECONDS
        while self._member.is_cut_off() and not self._stopping and time.monotonic() < deadline:
            time.sleep(0.2)

    def _is_in_the_way(self) -> bool:
        """Whether it can do nothing with its partitions, while the group has another member that might."""
        if not (self._member.is_cut_off() and self._assignments):
            return False
        return len(self._assignments) < sum(partition_count(one, self._partitions) for one in self._new_workers)

    def _instance_id(self) -> str:
        """Kafka gives a known member its old partitions, even if it now asks for others. Then it must be a new one."""
        wanted = (f"{name} {partition_count(topic, self._partitions)}" for name, topic in sorted(self._topics.items()))
        return f"{self._member.identity.name}-{digest(*wanted)[:8]}"

    def _be_a_member(self) -> None:
        self._consumer = Consumer(self._config | {"group.instance.id": self._instance_id()})
        self._poller, self._committing = Poller(self._consumer), {}
        self._consumer.subscribe(
            list(self._topics),
            on_assign=lambda _, partitions: self._take(partitions),
            on_revoke=lambda _, partitions: self._give_up(_places(partitions), still_ours=True),
            on_lost=lambda _, partitions: self._give_up(_places(partitions), still_ours=False),
        )
        self._is_polling = True
        try:
            while not self._stopping:
                if self._is_in_the_way():
                    log.warning("leaving the partitions to other replicas, since the store does not answer")
                    break
                batch, has_more = self._poller.poll()
                self._poller.pause_the_full(self._on_loop(self._dispatch(batch)))
                self._commit_if_due()
                if batch and not has_more and not self._poller.paused:
                    time.sleep(self._gather_seconds)
            self._leave()
        finally:
            self._is_polling = False
            self._give_up(list(self._assignments), still_ours=False)
            self._consumer.close()

    def _leave(self) -> None:
        """`close` alone would keep a static member's place for a whole session."""
        self._is_polling = False
        self._give_up(list(self._assignments), still_ours=True)
        self._consumer.unsubscribe()
        deadline = time.monotonic() + SESSION_SECONDS
        while self._consumer.memberid() and time.monotonic() < deadline:
            self._consumer.poll(0.02)

    def _on_loop(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _dispatch(self, batch: Batch) -> dict[Place, float]:
        for place, message in batch:
            if message and place in self._workers:
                self._workers[place].accept(message)
        readers = self._readers()
        metrics.PARTITIONS.set(len(readers))
        metrics.HELD.set(sum(one.held for one in readers.values()))
        metrics.PAUSED.set(sum(place in self._poller.paused or one.load >= 1 for place, one in readers.items()))
        return {place: worker.load for place, worker in self._workers.items()}

    def _readers(self) -> dict[Place, Reader]:
        return {**self._workers, **self._member.outsiders()}

    def _take(self, partitions: list[TopicPartition]) -> None:
        if not self._is_polling:
            return  # leaving the group serves a rebalance that was under way
        assignments = {
            place: Assignment(self._topics[place[0]], place[1], self._partitions, self.stop)
            for place in _places(partitions)
        }
        committed, own = self._read_checkpoints(partitions), self._uncommitted
        for place, assignment in assignments.items():
            known = [points[place] for points in (own, committed) if place in points]
            assignment.inherited = max(known, key=lambda point: point.offset, default=None)
        self._uncommitted = {}
        starts = {place: one.inherited.offset if one.inherited else OFFSET_STORED for place, one in assignments.items()}
        self._consumer.incremental_assign([TopicPartition(*place, offset) for place, offset in starts.items()])
        self._on_loop(self._open_workers(assignments))
        log.info("partitions assigned", added=len(assignments), owned=len(self._assignments))
        self._member.on_join()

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

    def _give_up(self, places: list[Place], *, still_ours: bool) -> None:
        places = [place for place in places if place in self._assignments]
        if not places:
            return
        self._poller.forget(places)
        can_finish = still_ours and not self._member.is_cut_off()
        checkpoints = self._on_loop(self._close_workers(places, GRACE_SECONDS if can_finish else 0))
        if not still_ours:  # if only the coordinator has died, they come straight back, and nothing need be repeated
            self._uncommitted = checkpoints
        elif checkpoints:
            self._commit_for_the_last_time(checkpoints)
        log.info(
            "partitions revoked" if still_ours else "partitions lost", removed=len(places), owned=len(self._assignments)
        )

    def _commit_for_the_last_time(self, checkpoints: dict[Place, Checkpoint]) -> None:
        """A rebalance that is under way refuses commits. The partitions stay ours until a poll hands them over."""
        deadline = time.monotonic() + LAST_COMMIT_SECONDS
        while True:
            try:
                sent_at = time.monotonic()
                self._consumer.commit(offsets=_offsets(checkpoints), asynchronous=False)
                self._confirm(sent_at)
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
        return checkpoints

    async def _checkpoints(self) -> dict[Place, Checkpoint]:
        return {place: point for place, reader in self._readers().items() if (point := reader.checkpoint())}

    def _commit_if_due(self) -> None:
        now = time.monotonic()
        if self._committing or now - self._commit_sent_at < self._commit_seconds:
            return
        if not self._consumer.memberid():  # it is joining, and the broker would take the commit for a namesake's
            return
        checkpoints = self._on_loop(self._checkpoints())
        news = {place: point for place, point in checkpoints.items() if point != self._committed.get(place)}
        if news or (checkpoints and now - self._commit_sent_at > IDLE_COMMITS * self._commit_seconds):
            # Any accepted commit proves that we are still a member. Each takes its turn, since an outsider's expires.
            news |= [list(checkpoints.items())[next(self._commits) % len(checkpoints)]]
            self._committing, self._commit_sent_at = news, now
            self._consumer.commit(offsets=_offsets(news), asynchronous=True)

    def _on_commit(self, error: KafkaError | None, partitions: list[TopicPartition]) -> None:
        sent, self._committing = self._committing, {}
        if sent and not error and not any(partition.error for partition in partitions):
            owned = self._assignments.keys() | self._member.outsiders().keys()
            self._committed = {place: point for place, point in (self._committed | sent).items() if place in owned}
            self._confirm(self._commit_sent_at)

    def _confirm(self, moment: float) -> None:
        for assignment in self._assignments.values():
            assignment.confirmed_at = max(assignment.confirmed_at, moment)


def _places(partitions: list[TopicPartition]) -> list[Place]:
    return [(partition.topic, partition.partition) for partition in partitions]


def _offsets(checkpoints: Mapping[Place, Checkpoint]) -> list[TopicPartition]:
    return [TopicPartition(*place, point.offset, point.metadata) for place, point in checkpoints.items()]
