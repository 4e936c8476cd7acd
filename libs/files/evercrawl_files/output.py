"""Where a command's rows go: a file, which is written whole or not at all, or a stream."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

from evercrawl_core.errors import FatalError
from evercrawl_files.columns import Rows
from evercrawl_files.formats import Format, json_lines, write_as
from evercrawl_files.whole_file import append_lines, whole_file

STANDARD_OUTPUT = Path("/dev/fd/1")
MAX_LINKS = 40


class Output:
    def __init__(self, path: Path, format: Format) -> None:
        """It raises for what would fail, so that a long job does not end in that."""
        if format == Format.PARQUET and find_spec("pyarrow") is None:
            raise FatalError("Parquet needs an extra: install evercrawl with [parquet].")
        self.path, self.format = path, format
        with self._explained():
            self._descriptor = _descriptor_named(path)
            self.is_stream = self._descriptor is not None or _is_pipe_or_device(path)
            if self._descriptor is not None:
                os.fstat(self._descriptor)
            elif fault := self._fault():
                raise FatalError(f"Cannot write to {path}: {fault}.")

    @property
    def is_terminal(self) -> bool:
        return self._descriptor is not None and os.isatty(self._descriptor)

    @property
    def replaces_something(self) -> bool:
        return not self.is_stream and self.path.exists() and self.path.stat().st_size > 0

    def write(self, rows: Rows, columns: Sequence[str]) -> None:
        with self._explained(), self._open_stream() if self.is_stream else whole_file(self.path) as out:
            write_as(self.format, rows, out, columns)

    def append(self, batches: Iterable[Rows]) -> None:
        """As JSON Lines. A pipe stays open in between, or its reader would leave."""
        with self._explained():
            if self.is_stream:
                with self._open_stream() as out:
                    for rows in batches:
                        out.writelines(json_lines(rows))
                        out.flush()
            else:
                for rows in batches:
                    append_lines(self.path, json_lines(rows))

    def _open_stream(self) -> BinaryIO:
        """A descriptor is not opened anew, so the shell's `>>` holds."""
        return self.path.open("wb") if self._descriptor is None else os.fdopen(self._descriptor, "wb", closefd=False)

    def _fault(self) -> str | None:
        folder = Path(os.path.realpath(self.path)).parent
        if self.path.is_dir():
            return "it is a folder"
        if self.path.exists() and not os.access(self.path, os.W_OK):
            return "it is read-only"
        if not self.is_stream and not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            return f"the folder {folder} " + ("takes no new file" if folder.exists() else "does not exist")
        return None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            name = "standard output" if self.path == STANDARD_OUTPUT else self.path
            raise FatalError(f"Cannot write to {name}: {error.strerror or error}.") from None


def _descriptor_named(path: Path) -> int | None:
    """By such as /dev/stdout, /dev/fd/63, or a link to one."""
    for _ in range(MAX_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _is_pipe_or_device(path: Path) -> bool:
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))
