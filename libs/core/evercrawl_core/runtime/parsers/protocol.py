"""What a parser's process and its parent say to each other."""

import pickle
import sys
from collections.abc import Sequence
from typing import IO, Any, NamedTuple

from evercrawl_core.errors import BadRecordError

PARSE_SECONDS = 30.0
LENGTH_BYTES = 4
Answer = tuple[BadRecordError | None, Any]  # a failure, or the result


class Reply(NamedTuple):
    answers: list[bytes]  # pickled, for the first calls of the batch
    is_last: bool = False  # the process has grown large, and makes way for a new one


def worker_command(preload: Sequence[str], seconds: int, *, is_limited: bool = True) -> list[str]:
    """After `seconds` on one batch the worker ends itself."""
    # -P keeps files in the current folder from standing in for our modules.
    return [
        sys.executable,
        "-P",
        "-m",
        "evercrawl_core.runtime.parsers.worker",
        str(seconds),
        str(int(is_limited)),
        *preload,
    ]


def framed(message: object) -> bytes:
    pickled = pickle.dumps(message)
    return len(pickled).to_bytes(LENGTH_BYTES) + pickled


def read_frame(stream: IO[bytes]) -> Any:
    """None once the other side is gone."""
    length = int.from_bytes(stream.read(LENGTH_BYTES))
    return pickle.loads(pickled) if length and len(pickled := stream.read(length)) == length else None
