"""Runs parsers in processes of their own, so that a page that hangs or kills one costs only that page."""

import asyncio
import contextlib
import math
import os
import pickle
import struct
import sys
from asyncio.subprocess import PIPE, Process
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from evercrawl_core.errors import BadRecordError, FatalError

A = TypeVar("A")
T = TypeVar("T")
Answer = tuple[str | None, Any]  # a failure, or the result
PARSE_SECONDS = 30.0
BATCH_CALLS, BATCH_BYTES = 4, 2**20
_LENGTH = struct.Struct("!I")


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

    def __init__(self, size: int, preload: Sequence[str] = (), seconds: float = PARSE_SECONDS) -> None:
        self._size = size
        self._preload = preload
        self._seconds = seconds
        self._waiting: deque[_Call] = deque()
        self._couriers: set[asyncio.Task[None]] = set()  # one for each busy worker
        self._idle: list[Process] = []
        self._workers: set[Process] = set()

    async def warm_up(self) -> None:
        self._idle += await asyncio.gather(*(self._start() for _ in range(self._size - len(self._workers))))

    async def run(self, function: Callable[[A], T], argument: A) -> T:
        """`function` must be importable by name. Raises BadRecordError where it fails in any way."""
        call = _Call(pickle.dumps((function, argument)), asyncio.get_running_loop().create_future())
        self._waiting.append(call)
        if len(self._couriers) < self._size:
            self._couriers.add(asyncio.create_task(self._carry_the_waiting()))
        failure, result = await call.answer
        if failure:
            raise BadRecordError(failure)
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
            for call, answer in zip(batch, await self._ask(batch), strict=True):
                call.settle(answer)
        except _WorkerLostError:  # once may be the fault of the machine, or of another page
            for call in _unanswered(batch):
                try:
                    call.settle(*await self._ask([call]))
                except _WorkerLostError as error:
                    call.settle((str(error), None))

    async def _ask(self, batch: list[_Call]) -> list[Answer]:
        worker = self._idle.pop() if self._idle else await self._start()
        assert worker.stdin
        message = pickle.dumps([call.pickled for call in batch])
        try:
            if worker.stdin.is_closing():
                raise ConnectionError
            async with asyncio.timeout(self._seconds):
                worker.stdin.write(_LENGTH.pack(len(message)) + message)
                answers = await _read_answers(worker)
        except TimeoutError:
            await self._kill(worker)
            raise _WorkerLostError(f"the parser took more than {self._seconds:g} s") from None
        except (asyncio.IncompleteReadError, ConnectionError):
            await self._kill(worker)
            raise _WorkerLostError(f"the parser died with status {worker.returncode}") from None
        self._idle.append(worker)
        return answers

    async def _start(self) -> Process:
        # -P keeps files in the current folder from standing in for our modules.
        command = (sys.executable, "-P", "-m", "evercrawl_core.parser_worker", *self._preload)
        worker = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, start_new_session=True)
        self._workers.add(worker)
        try:
            await _read_answers(worker)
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


class _WorkerLostError(Exception):
    pass


def _unanswered(calls: list[_Call]) -> Iterator[_Call]:
    return (call for call in calls if not call.answer.done())


async def _read_answers(worker: Process) -> list[Answer]:
    assert worker.stdout
    (length,) = _LENGTH.unpack(await worker.stdout.readexactly(_LENGTH.size))
    return list(map(pickle.loads, pickle.loads(await worker.stdout.readexactly(length))))
