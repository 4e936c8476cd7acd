"""Writes a file so that it is whole, or as it was."""

import fcntl
import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Takes the file's place once the block has ended well, with its mode and owner. A symlink is followed."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".evercrawl-{secrets.token_hex(8)}.partial")
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        with _open_draft(draft) as out:
            _take_over_access(target, out.fileno())
            yield out
            out.flush()
            os.fsync(out)
            if not draft.exists():
                os.link(f"/proc/self/fd/{out.fileno()}", draft.name, dst_dir_fd=folder)
        draft.replace(target)
        os.fsync(folder)
    finally:
        draft.unlink(missing_ok=True)
        os.close(folder)


def append_lines(path: Path, lines: Iterable[bytes]) -> None:
    """All of them, or none."""
    with path.open("a+b", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # or taking ours back could cut another command's lines
        size = file.seek(0, os.SEEK_END)
        try:
            if size and os.pread(file.fileno(), 1, size - 1) != b"\n":
                file.write(b"\n")
            for line in lines:
                while line:
                    line = line[file.write(line) :]
        except BaseException:
            file.truncate(size)
            raise


def _open_draft(draft: Path) -> BinaryIO:
    """With no name where the file system can do that, so that even a kill leaves nothing behind."""
    try:
        return os.fdopen(os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    except (AttributeError, OSError):
        return draft.open("xb")


def _take_over_access(old: Path, draft: int) -> None:
    try:
        status = old.stat()
    except FileNotFoundError:
        return
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(OSError):  # only root may give a file away
            os.fchown(draft, owner, group)
    if os.fstat(draft).st_mode != status.st_mode:
        os.fchmod(draft, stat.S_IMODE(status.st_mode))
