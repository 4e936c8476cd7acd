"""Runs a parser in a process of its own, for callers that have no event loop. `ParserPool` serves the others."""

import atexit
import os
import pickle
import selectors
from collections.abc import Callable
from contextlib import suppress
from subprocess import PIPE, Popen
from threading import Semaphore
from typing import TypeVar

from evercrawl_core.errors import FatalError, ParserLostError
from evercrawl_core.runtime.parsers.pool import usable_cores
from evercrawl_core.runtime.parsers.protocol import PARSE_SECONDS, Reply, framed, read_frame, worker_command

A = TypeVar("A")
T = TypeVar("T")
_idle: list["Popen[bytes]"] = []
_turns = Semaphore(usable_cores())  # more workers would only take memory


def call_parser(function: Callable[[A], T], argument: A, seconds: float = PARSE_SECONDS) -> T:
    """`function` must be importable by name. Raises BadRecordError where it fails in any way."""
    with _turns:
        reply = _ask(framed([pickle.dumps((function, argument))]), seconds)
    if reply is None:
        raise ParserLostError(f"the parser died, or took more than {seconds:g} s")
    failure, result = pickle.loads(reply.answers[0])
    if failure:
        raise failure
    return result  # type: ignore[no-any-return]


def _ask(message: bytes, seconds: float) -> Reply | None:
    reply: Reply | None = None
    worker = _take_worker()
    assert worker.stdin and worker.stdout
    try:
        with suppress(BrokenPipeError):
            worker.stdin.write(message)
            worker.stdin.flush()
            with selectors.DefaultSelector() as selector:
                selector.register(worker.stdout, selectors.EVENT_READ)
                reply = read_frame(worker.stdout) if selector.select(seconds) else None
    finally:
        if reply is None or reply.is_last:
            _end(worker)
        else:
            _idle.append(worker)
    return reply


def _take_worker() -> "Popen[bytes]":
    with suppress(IndexError):
        while (worker := _idle.pop()).poll() is not None:
            _end(worker)
        return worker
    worker = Popen(worker_command((), int(PARSE_SECONDS)), stdin=PIPE, stdout=PIPE, start_new_session=True)
    assert worker.stdout
    if read_frame(worker.stdout) is None:
        raise FatalError("A parser process could not start.")
    return worker


def _end(worker: "Popen[bytes]") -> None:
    with suppress(BrokenPipeError), worker:
        worker.kill()


@atexit.register
def _end_the_idle() -> None:
    while _idle:
        _end(_idle.pop())


def _start_afresh() -> None:
    """A fork must not share its parent's workers. It only closes their pipes: `kill` spares what is not its child."""
    global _turns
    _turns = Semaphore(usable_cores())  # the threads that held turns are not in the fork
    _end_the_idle()


os.register_at_fork(after_in_child=_start_afresh)
