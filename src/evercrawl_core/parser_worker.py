"""The child of a `ParserPool`: answers pickled calls until its standard input closes."""

import importlib
import os
import pickle
import signal
import sys

from evercrawl_core.errors import BadRecordError
from evercrawl_core.process_limits import raise_process_limits

ORPHAN_SECONDS = 300


def main() -> None:
    calls, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land among the answers
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # with the parent gone, end without a word

    def answer(failure: str | None, result: object = None) -> None:
        data = pickle.dumps((failure, result))
        answers.write(len(data).to_bytes(4) + data)
        answers.flush()

    for module in sys.argv[1:]:
        importlib.import_module(module)
    raise_process_limits()
    answer(None)
    while (length := int.from_bytes(calls.read(4))) and len(call := calls.read(length)) == length:
        function, argument = pickle.loads(call)
        signal.alarm(ORPHAN_SECONDS)  # ends a hung worker whose parent was killed
        try:
            answer(None, function(argument))
        except BadRecordError as error:
            answer(str(error))
        except Exception as error:
            answer(f"the parser raised {type(error).__name__}: {error}")
        signal.alarm(0)


if __name__ == "__main__":
    main()
