"""Folders with a file system of their own, which can be filled. It needs the rig's own mount namespace."""

import errno
import shutil
from contextlib import contextmanager

from faults.network import run

ROOMY = "8g"


@contextmanager
def own_disk(folder):
    folder.mkdir(exist_ok=True)
    run("mount", "-t", "tmpfs", "-o", f"size={ROOMY}", "disk", folder)
    try:
        yield folder
    finally:
        run("umount", "--lazy", folder)


@contextmanager
def filled(disk):
    run("mount", "-o", f"remount,size={shutil.disk_usage(disk).used + 2**25}", disk)
    ballast = disk / "ballast"
    try:
        with ballast.open("wb", buffering=0) as file:
            for _ in range(2**16):
                file.write(bytes(4096))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
    try:
        yield
    finally:
        ballast.unlink()
        run("mount", "-o", f"remount,size={ROOMY}", disk)
