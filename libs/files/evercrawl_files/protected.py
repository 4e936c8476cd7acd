"""The files that no output may take the place of."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.private_files import JOURNAL_SUFFIXES
from evercrawl_core.runtime.settings import KEY_FILE_NAME, load_settings

# What SQLite, the locks and the spool add to a database's name.
_COMPANIONS = (*JOURNAL_SUFFIXES, ".lock", ".archive.lock", ".seeds")
_SQLITE_MARKS = (b"SQLite format 3\0", b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83")  # a database, and its log


def refuse_if_protected(output: Path, db: Path) -> None:
    """Call it before the database is opened: closing a file that we peeked into ends SQLite's locks on it."""
    target = _real(output)
    for file, what in _protected(target, _real(db)):
        if file in (target, *target.parents) or _is_same_file(file, target):
            raise FatalError(f"Cannot write to {output}: it is {what}. Choose another name.")


def _protected(target: Path, db: Path) -> Iterator[tuple[Path, str]]:
    """Some may not exist yet. Another database is known by its first bytes."""
    named = (
        path.with_name(path.name.removesuffix(ending))
        for path in (target, *target.parents)
        for ending in ("", *_COMPANIONS)
        if path.name.endswith(ending) and path.name != ending
    )
    for database in (db, *filter(_is_sqlite, named)):
        yield database, "the database" if database == db else "a database"
        yield from ((Path(f"{database}{ending}"), f"a part of the database {database}") for ending in _COMPANIONS)
    yield from ((file, f"a part of the database {db}") for file in Path(f"{db}.seeds").glob("*"))
    settings = load_settings()
    if target.name == KEY_FILE_NAME:  # such as a local cluster's
        yield target, "a key file"
    inputs = {f"EVERCRAWL_{name.upper()}": value for name, value in settings if name != "state_dir"}
    if authorities := os.environ.get("SSL_CERT_FILE"):
        inputs["SSL_CERT_FILE"] = Path(authorities)
    yield from ((_real(file), f"the file of {name}") for name, file in inputs.items() if isinstance(file, Path))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links


def _is_same_file(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.is_file() and one.samefile(other)
    return False


def _is_sqlite(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(16).startswith(_SQLITE_MARKS)
    return False
