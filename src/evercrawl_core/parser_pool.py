"""Runs parsers in processes of their own, so that a page that hangs or kills one costs only that page."""

import asyncio
import contextlib
import os
import pickle
import struct
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from evercrawl_core.errors import BadRecordError, FatalError

A = TypeVar("A")
T = TypeVar("T")
PARSE_SECONDS = 30.0
_LENGTH = struct.Struct("!I")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class ParserPool:
    """Workers start when they are first needed, and end with their parent."""

    def __init__(self, size: int, preload: Sequence[str] = (), seconds: float = PARSE_SECONDS) -> None:
        self._size = size
        self._preload = preload
        self._seconds = seconds
        self._slots = asyncio.Semaphore(size)
        self._idle: list[Process] = []
        self._workers: set[Process] = set()

    async def warm_up(self) -> None:
        self._idle += await asyncio.gather(*(self._start() for _ in range(self._size - len(self._workers))))

    async def run(self, function: Callable[[A], T], argument: A) -> T:
        """`function` must be importable by name. Raises BadRecordError where it fails in any way."""
        call = pickle.dumps((function, argument))
        async with self._slots:
            try:
                failure, result = await self._call(call)
            except _WorkerLostError:
                # Once may be the fault of the machine, and not of the page.
                try:
                    failure, result = await self._call(call)
                except _WorkerLostError as error:
                    raise BadRecordError(str(error)) from None
        if failure:
            raise BadRecordError(failure)
        return result  # type: ignore[no-any-return]

    async def aclose(self) -> None:
        for worker in list(self._workers):
            await self._kill(worker)

    async def _call(self, call: bytes) -> tuple[str | None, Any]:
        worker = self._idle.pop() if self._idle else await self._start()
        assert worker.stdin
        try:
            if worker.stdin.is_closing():
                raise ConnectionError
            async with asyncio.timeout(self._seconds):
                worker.stdin.write(_LENGTH.pack(len(call)) + call)
                answer = await _read_answer(worker)
        except TimeoutError:
            await self._kill(worker)
            raise _WorkerLostError(f"the parser took more than {self._seconds:g} s") from None
        except (asyncio.IncompleteReadError, ConnectionError):
            await self._kill(worker)
            raise _WorkerLostError(f"the parser died with status {worker.returncode}") from None
        except asyncio.CancelledError:
            await self._kill(worker)
            raise
        self._idle.append(worker)
        return answer

    async def _start(self) -> Process:
        # -P keeps files in the current folder from standing in for our modules.
        command = (sys.executable, "-P", "-m", "evercrawl_core.parser_worker", *self._preload)
        worker = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, start_new_session=True)
        self._workers.add(worker)
        try:
            await _read_answer(worker)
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


async def _read_answer(worker: Process) -> tuple[str | None, Any]:
    assert worker.stdout
    (length,) = _LENGTH.unpack(await worker.stdout.readexactly(_LENGTH.size))
    return pickle.loads(await worker.stdout.readexactly(length))  # type: ignore[no-any-return]
