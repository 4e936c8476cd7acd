"""The child of a `ParserPool`: answers batches of pickled calls until its standard input closes."""

import importlib
import os
import pickle
import signal
import sys
from collections.abc import Callable

from evercrawl_core.errors import BadRecordError
from evercrawl_core.process_limits import raise_process_limits

ORPHAN_SECONDS = 300


def main() -> None:
    calls, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land among the answers
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # with the parent gone, end without a word

    def send(batch: list[bytes]) -> None:
        message = pickle.dumps(batch)
        answers.write(len(message).to_bytes(4) + message)
        answers.flush()

    for module in sys.argv[1:]:
        importlib.import_module(module)
    raise_process_limits()
    send([])
    while (length := int.from_bytes(calls.read(4))) and len(message := calls.read(length)) == length:
        signal.alarm(ORPHAN_SECONDS)  # ends a hung worker whose parent was killed
        send([_answer_to(*pickle.loads(call)) for call in pickle.loads(message)])
        signal.alarm(0)


def _answer_to(function: Callable[[object], object], argument: object) -> bytes:
    try:
        return pickle.dumps((None, function(argument)))
    except BadRecordError as error:
        return pickle.dumps((str(error), None))
    except Exception as error:
        return pickle.dumps((f"the parser raised {type(error).__name__}: {error}", None))


if __name__ == "__main__":
    main()
