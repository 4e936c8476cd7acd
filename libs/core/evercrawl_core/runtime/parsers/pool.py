"""A pool of parser processes, for callers on an event loop. `call_parser` serves the others."""

import asyncio
import contextlib
import math
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from evercrawl_core.errors import FatalError, ParserLostError
from evercrawl_core.runtime.parsers.protocol import (
    LENGTH_BYTES,
    PARSE_SECONDS,
    Answer,
    Reply,
    framed,
    pickled,
    worker_command,
)

A = TypeVar("A")
T = TypeVar("T")
ORPHAN_SECONDS = 300  # then a hung worker whose parent was killed ends itself
BATCH_CALLS, BATCH_BYTES = 12, 2**20


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@dataclass(frozen=True)
class _Call:
    pickled: bytes
    answer: asyncio.Future[Answer]

    def settle(self, answer: Answer) -> None:
        if not self.answer.cancelled():
            self.answer.set_result(answer)


class ParserPool:
    """Workers start when they are first needed, and end with their parent.

    Calls that wait go to a worker together. Their callers then go on together too, which takes much less CPU than
    one by one, as the processor's caches stay warm.
    """

    def __init__(
        self, size: int, preload: Sequence[str] = (), seconds: float = PARSE_SECONDS, *, limits_memory: bool = True
    ) -> None:
        self._size = size
        self._command = worker_command(preload, ORPHAN_SECONDS, is_limited=limits_memory)
        self._seconds = seconds
        self._waiting: deque[_Call] = deque()
        self._couriers: set[asyncio.Task[None]] = set()  # one for each busy worker
        self._idle: list[Process] = []
        self._workers: set[Process] = set()

    async def warm_up(self) -> None:
        self._idle += await asyncio.gather(*(self._start() for _ in range(self._size - len(self._workers))))

    async def run(self, function: Callable[[A], T], argument: A) -> T:
        """`function` must be importable by name. Raises BadRecordError where it fails in any way."""
        call = _Call(pickled((function, argument)), asyncio.get_running_loop().create_future())
        self._waiting.append(call)
        if len(self._couriers) < self._size:
            self._couriers.add(asyncio.create_task(self._carry_the_waiting()))
        failure, result = await call.answer
        if failure:
            raise failure
        return result  # type: ignore[no-any-return]

    async def aclose(self) -> None:
        for courier in self._couriers:
            courier.cancel()
        await asyncio.gather(*self._couriers, return_exceptions=True)
        for worker in list(self._workers):
            await self._kill(worker)

    async def _carry_the_waiting(self) -> None:
        while batch := self._next_batch():
            try:
                await self._settle(batch)
            except Exception as error:
                for call in _unanswered(batch):
                    call.answer.set_exception(error)
        self._couriers.discard(asyncio.current_task())

    def _next_batch(self) -> list[_Call]:
        """No more than a worker's share, so that none stands idle."""
        share = min(math.ceil(len(self._waiting) / self._size), BATCH_CALLS)
        batch: list[_Call] = []
        while self._waiting and len(batch) < share and sum(len(call.pickled) for call in batch) < BATCH_BYTES:
            batch += _unanswered([self._waiting.popleft()])
        return batch

    async def _settle(self, batch: list[_Call]) -> None:
        try:
            while waiting := list(_unanswered(batch)):  # a worker that has grown large answers only the first
                for call, answer in zip(waiting, await self._ask(waiting), strict=False):
                    call.settle(answer)
        except ParserLostError:  # once may be the fault of the machine, or of another page
            for call in _unanswered(batch):
                try:
                    call.settle(*await self._ask([call]))
                except ParserLostError as error:
                    call.settle((error, None))

    async def _ask(self, batch: list[_Call]) -> list[Answer]:
        worker = self._idle.pop() if self._idle else await self._start()
        assert worker.stdin
        try:
            if worker.stdin.is_closing():
                raise ConnectionError
            async with asyncio.timeout(self._seconds):
                worker.stdin.write(framed([call.pickled for call in batch]))
                reply = await _read_reply(worker)
        except TimeoutError:
            await self._kill(worker)
            raise ParserLostError(f"the parser took more than {self._seconds:g} s") from None
        except (asyncio.IncompleteReadError, ConnectionError):
            await self._kill(worker)
            raise ParserLostError(f"the parser died with status {worker.returncode}") from None
        if reply.is_last:
            await self._kill(worker)
        else:
            self._idle.append(worker)
        return list(map(pickle.loads, reply.answers))

    async def _start(self) -> Process:
        worker = await asyncio.create_subprocess_exec(*self._command, stdin=PIPE, stdout=PIPE, start_new_session=True)
        self._workers.add(worker)
        try:
            await _read_reply(worker)
        except asyncio.IncompleteReadError:
            raise FatalError("A parser process could not start.") from None
        except asyncio.CancelledError:
            await self._kill(worker)
            raise
        return worker

    async def _kill(self, worker: Process) -> None:
        self._workers.discard(worker)
        with contextlib.suppress(ProcessLookupError):
            worker.kill()
        await worker.wait()


def _unanswered(calls: list[_Call]) -> Iterator[_Call]:
    return (call for call in calls if not call.answer.done())


async def _read_reply(worker: Process) -> Reply:
    assert worker.stdout
    length = int.from_bytes(await worker.stdout.readexactly(LENGTH_BYTES))
    return pickle.loads(await worker.stdout.readexactly(length))  # type: ignore[no-any-return]
