"""Lets one process at a time crawl into a SQLite file, or archive it."""

import fcntl
from pathlib import Path
from typing import TextIO

from evercrawl_core.errors import FatalError


class InUseError(FatalError):
    pass


def lock_file(path: Path, purpose: str = "") -> TextIO:
    """Closing the result ends the lock."""
    try:
        lock = Path(f"{path.resolve()}{purpose}.lock").open("a")  # noqa: SIM115
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        advice = "Wait for it, or use another --db. If it is `serve`, crawl with `seeds add` or `seeds run`."
        raise InUseError(f"{path} is in use by another evercrawl. {advice}") from None
    except OSError as error:
        raise FatalError(f"Cannot write to {path}: {error.strerror}.") from None
    return lock
