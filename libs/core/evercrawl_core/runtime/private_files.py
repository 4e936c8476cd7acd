"""Keeps files that may hold cookies and passwords from the machine's other users."""

import os
import stat
from contextlib import suppress
from pathlib import Path

JOURNAL_SUFFIXES = ("-wal", "-shm", "-journal")


def make_private(path: Path) -> None:
    """What is missing, read-only or someone else's stays as it is."""
    with suppress(OSError):
        if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            path.chmod(mode & 0o700)


def create_private(path: Path) -> None:
    """Unless it exists: closing a file would end the locks that SQLite holds on it in this process."""
    with suppress(FileExistsError):
        os.close(os.open(path.resolve(), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


def make_database_private(path: Path) -> None:
    """SQLite gives later journals the mode of the database."""
    for suffix in ("", *JOURNAL_SUFFIXES):
        make_private(Path(f"{path.resolve()}{suffix}"))
