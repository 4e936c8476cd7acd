"""Defaults of a process that are too low for a crawl."""

import contextlib
import ctypes
import gc
import resource

OPEN_FILES = 65_536  # hundreds of hosts at once need more sockets than the usual 1,024
YOUNG_OBJECTS = 20_000  # more than a page makes, so that the collector does not walk them as it is read
KEPT_BYTES = 16 * 2**20  # or glibc would hand each page's memory back, and fault it in again for the next
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def raise_process_limits() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_TRIM_THRESHOLD, KEPT_BYTES)
        mallopt(_M_MMAP_THRESHOLD, KEPT_BYTES // 4)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
