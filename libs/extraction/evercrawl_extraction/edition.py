"""Names this edition of extraction, so that no reading is reused once its code, its words or its weights change."""

from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable

import selectolax


def _edition() -> bytes:
    digest = sha256(selectolax.__version__.encode())
    for folder in (files("evercrawl_extraction"), files("evercrawl_core") / "web"):
        for file in _files_in(folder):
            digest.update(sha256(file.read_bytes()).digest())
    return digest.digest()


def _files_in(folder: Traversable) -> Iterator[Traversable]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _files_in(entry)
        elif entry.name.endswith((".py", ".toml", ".json")):
            yield entry


EDITION = _edition()  # at once, before an upgrade can replace the files under a running process
