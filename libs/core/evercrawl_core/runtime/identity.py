"""A replica's folder and its name. Both outlast the process, so a restart can carry on in the same place."""

import fcntl
import itertools
import os
import secrets
from contextlib import suppress
from pathlib import Path


class Identity:
    def __init__(self, parent: Path, service: str) -> None:
        """Without a folder that can be written, `folder` raises, and the name lasts only as long as the process."""
        self._folder: Path | OSError
        try:
            self._folder = _claim_folder(parent, service)
        except OSError as error:
            self._folder = error
        self.name = ""
        with suppress(OSError):
            self.name = (self.folder / "name").read_text(errors="replace").strip()
        if not (self.name.isascii() and self.name.isalnum()):
            self.rename()

    @property
    def folder(self) -> Path:
        if isinstance(self._folder, OSError):
            raise self._folder
        return self._folder

    def rename(self) -> None:
        self.name = secrets.token_hex(8)
        with suppress(OSError):
            (self.folder / "name").write_text(self.name)


def _claim_folder(parent: Path, service: str) -> Path:
    """The first that no other replica on this machine uses. It stays locked until the process ends."""
    for number in itertools.count():
        folder = parent / f"{service}-{number}"
        folder.mkdir(parents=True, exist_ok=True)
        lock = os.open(folder / "lock", os.O_CREAT | os.O_WRONLY, 0o666)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
        else:
            return folder
    raise AssertionError
