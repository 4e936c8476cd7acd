"""A parser's process: answers batches of pickled calls until its standard input closes."""

import importlib
import os
import pickle
import signal
import sys
import time

from evercrawl_core.errors import BadRecordError, TooLargeError
from evercrawl_core.runtime.parsers.memory_limit import FULL_BYTES, OVER_THE_LIMIT, limit_memory, peak_bytes
from evercrawl_core.runtime.parsers.protocol import Reply, framed, pickled, read_frame
from evercrawl_core.runtime.process_limits import raise_process_limits

WORN_BYTES = 200 * 2**20  # past these, what one page has left behind might cost the next its room
QUICK_SECONDS = 0.02  # too short to come near the limit, so asking the kernel can wait for the batch's end
_TOO_LARGE = pickle.dumps((TooLargeError(OVER_THE_LIMIT), None))


def main(seconds: int, is_limited: bool, preload: list[str]) -> None:
    calls, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land among the answers
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # with the parent gone, end without a word

    def send(reply: Reply) -> None:
        replies.write(framed(reply))
        replies.flush()

    for module in preload:
        importlib.import_module(module)
    raise_process_limits()
    if is_limited:
        limit_memory()
    send(Reply([]))
    while batch := read_frame(calls):
        signal.alarm(seconds)
        send(_reply_to(batch) if is_limited else Reply(list(map(_answer_to, batch))))
        signal.alarm(0)


def _reply_to(batch: list[bytes]) -> Reply:
    answers = []
    for call in batch:
        started = time.monotonic()
        answer = _answer_to(call)
        peak = peak_bytes() if call is batch[-1] or time.monotonic() - started > QUICK_SECONDS else 0
        answers.append(_TOO_LARGE if peak > FULL_BYTES else answer)
        if peak > WORN_BYTES:
            return Reply(answers, is_last=True)
    return Reply(answers)


def _answer_to(call: bytes) -> bytes:
    try:
        function, argument = pickle.loads(call)
        return pickled((None, function(argument)))
    except MemoryError:
        return _TOO_LARGE
    except BadRecordError as error:
        return pickle.dumps((BadRecordError(str(error)), None))
    except Exception as error:
        return pickle.dumps((BadRecordError(f"the parser raised {type(error).__name__}: {error}"), None))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2] == "1", sys.argv[3:])
