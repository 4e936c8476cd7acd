"""A folder or an object store, in which a file is whole or absent."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pyarrow import ArrowException, fs

from evercrawl_core.errors import FatalError
from evercrawl_core.seeds.secrets import without_credentials
from evercrawl_files.whole_file import whole_file
from evercrawl_store.documents import Document


class ArchiveError(Exception):
    """One run's files are not as they should be."""


class Destination:
    def __init__(self, address: str, check: Callable[[], None]) -> None:
        """`check` may raise, to keep a written file from getting its name."""
        self._check = check
        self.name = without_credentials(address) if "://" in address else str(Path(address).resolve())
        try:
            if "://" in address:
                self._files, self._root = fs.FileSystem.from_uri(address)
            else:
                self._files, self._root = fs.LocalFileSystem(), self.name
            self._is_local = self._files.type_name == "local"
            if self._files.get_file_info(self._root).type != fs.FileType.Directory:
                self._files.create_dir(self._root)
        except (ArrowException, OSError) as error:
            raise FatalError(f"Cannot write to {self.name}: {without_credentials(str(error))}") from None

    def has(self, name: str) -> bool:
        return bool(self._files.get_file_info(self._path(name)).is_file)

    def files_in(self, folder: str, suffix: str) -> list[str]:
        found = self._files.get_file_info(fs.FileSelector(self._path(folder), allow_not_found=True))
        return sorted(f"{folder}/{one.base_name}" for one in found if one.base_name.endswith(suffix))

    def open(self, name: str) -> Any:
        return self._files.open_input_file(self._path(name))

    def move(self, name: str, to: str) -> None:
        if self._is_local:
            self._files.create_dir(self._path(to).rpartition("/")[0])
        self._files.move(self._path(name), self._path(to))

    @contextmanager
    def create(self, name: str) -> Iterator[Any]:
        folder, _, base = self._path(name).rpartition("/")
        if self._is_local:
            self._files.create_dir(folder)
            with whole_file(Path(folder, base)) as out:
                yield out
                self._check()
            return
        draft = f"{folder}/_{base}.partial"  # readers of Parquet pass over such names
        with self._files.open_output_stream(draft, compression=None) as out:
            yield out
        self._check()
        self._files.move(draft, self._path(name))

    def _path(self, name: str) -> str:
        return f"{self._root.rstrip('/')}/{name}"


def place_of(run: Document) -> str:
    return f"date={run['started_at'][:10]}/{run['run_id']}"
