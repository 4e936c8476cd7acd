"""A file that is parsed again when it changes, as a mounted Kubernetes Secret does under a running pod."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

T = TypeVar("T")


class WatchedFile(Generic[T]):
    def __init__(self, path: Path, parse: Callable[[bytes], T]) -> None:
        self.path = path
        self._parse = parse
        self._parsed: tuple[object, T] | None = None

    def current(self) -> T:
        stat = self.path.stat()
        version = stat.st_ino, stat.st_ctime_ns, stat.st_size
        if self._parsed is None or self._parsed[0] != version:
            self._parsed = version, self._parse(self.path.read_bytes())
        return self._parsed[1]
