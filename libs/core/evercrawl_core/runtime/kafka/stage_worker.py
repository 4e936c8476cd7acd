"""Runs a stage over one partition: many records at once, each committed only after its output is safe."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

import structlog

from evercrawl_core.contracts.codec import MARKER, Decoder
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import BadRecordError, FatalError, UnreadableRecordError
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.concurrency import KeyedLocks
from evercrawl_core.runtime.kafka.assignment import Assignment
from evercrawl_core.runtime.kafka.breaker import Breaker
from evercrawl_core.runtime.kafka.dead_letters import dead_letter
from evercrawl_core.runtime.kafka.progress import Checkpoint, Progress
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.message import Message
from evercrawl_core.runtime.stage import TEND_SECONDS, Outbox, Stage, persevere, tend_once

MAX_HELD_BYTES = 4 * 2**20


class StageWorker:
    def __init__(
        self, service: str, assignment: Assignment, stage: Stage, decoder: Decoder, outbox: Outbox, breaker: Breaker
    ) -> None:
        self._breaker = breaker
        self._service = service
        self._assignment = assignment
        self._stage = stage
        self._decoder = decoder
        self._outbox = outbox
        self._progress = Progress(assignment.inherited)
        self._waiting: deque[Message] = deque()
        self._running: set[asyncio.Task[None]] = set()
        self._one_finished = asyncio.Event()
        self._in_turn = asyncio.Lock()
        self._in_turn_by_key = KeyedLocks()
        self._unfinished: dict[bytes | None, dict[int, None]] = {}  # by key: an ordered set of offsets
        self._held_bytes = 0
        self.held = 0
        self._tending = [asyncio.create_task(self._tend())] if stage.tend else []

    @property
    def load(self) -> float:
        return max(self.held / self._stage.max_held, self._held_bytes / MAX_HELD_BYTES)

    def accept(self, message: Message) -> None:
        if self._progress.start(message.offset):
            self.held += 1
            self._held_bytes += message.size
            self._unfinished.setdefault(message.key, {})[message.offset] = None
            self._waiting.append(message)
            self._start_more()

    def checkpoint(self) -> Checkpoint | None:
        return self._progress.checkpoint()

    async def close(self, grace: float) -> None:
        if self._running and grace:
            await asyncio.wait(self._running, timeout=grace)
        for task in (tasks := [*self._running, *self._tending]):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._stage.close:
            await self._stage.close()

    async def _tend(self) -> None:
        try:
            while True:
                await tend_once(self._stage, self._assignment.topic, is_last=False)
                await asyncio.sleep(TEND_SECONDS)
        except FatalError as error:
            self._assignment.fail(error)

    def _start_more(self) -> None:
        while self._waiting and len(self._running) < self._stage.concurrency and not self._assignment.is_ending:
            message = self._waiting.popleft()
            task = asyncio.create_task(self._work(message))
            self._running.add(task)
            task.add_done_callback(partial(self._on_done, message))

    def _on_done(self, message: Message, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if task.cancelled():
            return
        if failure := task.exception():
            self._assignment.fail(failure)
            return
        self._progress.finish(message.offset)
        del self._unfinished[message.key][message.offset]
        if not self._unfinished[message.key]:
            del self._unfinished[message.key]
        self.held -= 1
        self._held_bytes -= message.size
        self._one_finished.set()
        self._start_more()

    async def _work(self, message: Message) -> None:
        topic, ticket, started = self._assignment.topic, message.ticket, time.monotonic()
        if ticket:
            structlog.contextvars.bind_contextvars(site=ticket.site, request_id=ticket.request_id)
        try:
            record = await self._handle(message)
            log.debug("handled", topic=topic)
            self._breaker.note_success(topic, is_trivial=self._stage.is_trivial(record))
        except BadRecordError as error:
            if ticket or not isinstance(error, UnreadableRecordError):
                self._breaker.note_failure(topic, str(error), ticket.site if ticket else message.key)
                await self._breaker.probation(topic, str(error))
            letter = dead_letter(self._service, self._assignment, message, str(error))
            await self._outbox.send(Topic.DEAD_LETTERS, letter)
            if ticket and self._stage.on_bad:
                await self._stage.on_bad(ticket, letter.reason)
        metrics.RECORDS.labels(topic).inc()
        metrics.RECORD_SECONDS.labels(topic).observe(time.monotonic() - started)

    async def _handle(self, message: Message) -> Any:
        """Records start in their order, and none overtakes a barrier. Returns the record."""
        topic = self._assignment.topic
        async with self._in_turn:
            record = await persevere(topic, partial(self._decode, message)) if self._stage.accepts else message
            if self._stage.is_barrier(record):
                await self._until(lambda: self._progress.is_first(message.offset))
                return await self._handled(record)
        async with self._in_turn_by_key.of([message.key]):
            if self._stage.is_key_barrier(record):
                await self._until(lambda: next(iter(self._unfinished[message.key])) == message.offset)
                return await self._handled(record)
        return await self._handled(record)

    async def _handled(self, record: Any) -> Any:
        await persevere(self._assignment.topic, partial(self._stage.handle, record))
        return record

    async def _until(self, is_due: Callable[[], bool]) -> None:
        while not is_due():
            self._one_finished.clear()
            await self._one_finished.wait()

    async def _decode(self, message: Message) -> Any:
        read_text = self._stage.read_text.get(self._assignment.topic)
        if read_text and message.value and not message.value.startswith(MARKER):
            return read_text(message.value)
        return await self._decoder.decode_aside(message.value, *self._stage.accepts)
