"""Holds a parser's process to its memory. No check of a page's bytes could: 59 kB of tags can make 3 GB of tree."""

import re
import resource
from contextlib import suppress
from pathlib import Path

PARSER_BYTES = 768 * 2**20
_DATA_BYTES = PARSER_BYTES - 48 * 2**20  # the rest is for its code and its stack
# When memory runs out, libxml2 and Lexbor may give a part of their result and no error. So coming near counts.
FULL_BYTES = _DATA_BYTES - 24 * 2**20
OVER_THE_LIMIT = f"reading it takes over {PARSER_BYTES // 2**20} MiB of memory"
_SIZES = re.compile(rb"Vm(?:Peak|Size|Data):\s*(\d+)")


def limit_memory() -> None:
    with suppress(ValueError, OSError):  # it has a lower limit already
        resource.setrlimit(resource.RLIMIT_DATA, (_DATA_BYTES, _DATA_BYTES))


def peak_bytes() -> int:
    """The most data that this process has had. `getrusage` would count that of its parent too."""
    try:
        peak, size, data = map(int, _SIZES.findall(Path("/proc/self/status").read_bytes()))
    except (OSError, ValueError):
        return 0
    return (peak - size + data) * 1024
