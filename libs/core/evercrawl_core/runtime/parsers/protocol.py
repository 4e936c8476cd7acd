"""What a parser's process and its parent say to each other."""

import pickle
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from io import BytesIO
from operator import attrgetter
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


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A frozen dataclass's own way looks up its fields each time, and takes three times as long."""
        values_of = _fields_getter(value.__class__)
        return (type(value), values_of(value)) if values_of else NotImplemented


@cache
def _fields_getter(kind: type) -> Callable[[Any], tuple[Any, ...]] | None:
    own = fields(kind) if is_dataclass(kind) else ()
    is_a_plain_record = len(own) > 1 and all(one.init and not one.kw_only for one in own)
    is_frozen = is_a_plain_record and kind.__dataclass_params__.frozen  # type: ignore[attr-defined]
    return attrgetter(*(one.name for one in own)) if is_frozen and not hasattr(kind, "__post_init__") else None


def pickled(value: object) -> bytes:
    _Pickler(buffer := BytesIO()).dump(value)
    return buffer.getvalue()


def framed(message: object) -> bytes:
    content = pickle.dumps(message)
    return len(content).to_bytes(LENGTH_BYTES) + content


def read_frame(stream: IO[bytes]) -> Any:
    """None once the other side is gone."""
    length = int.from_bytes(stream.read(LENGTH_BYTES))
    return pickle.loads(content) if length and len(content := stream.read(length)) == length else None
