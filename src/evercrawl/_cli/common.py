"""What several verbs share: options, the choice between a cluster and a file, and printing."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from evercrawl_core.settings import Settings
    from evercrawl_core.stores.store import Store

DEFAULT_DB = Path("evercrawl.db")
Db = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Act on this file. Default: the cluster if EVERCRAWL_KAFKA is set, else evercrawl.db."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="A JSON line a row.")]
Site = Annotated[str | None, typer.Option(metavar="S", help="Only this site; a host or a URL will do.")]


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """A shop's text must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def cluster_settings(db: Path | None) -> "Settings | None":
    """None where the command acts on a file."""
    if db is not None or not os.environ.get("EVERCRAWL_KAFKA"):
        return None
    from evercrawl_core.settings import load_settings

    return load_settings()


@contextmanager
def open_store(db: Path | None) -> Iterator["Store"]:
    store: Store
    if settings := cluster_settings(db):
        from evercrawl_core.logs import silence_drivers
        from evercrawl_core.stores.cassandra import CassandraStore

        silence_drivers()
        store = CassandraStore(settings)
    else:
        from evercrawl_core.stores.sqlite import SqliteStore

        store = SqliteStore(db or DEFAULT_DB, create=False)
    with closing(store):
        yield store


def url_argument(text: str, name: str) -> str:
    from evercrawl_core.seed_fields import clean_url

    try:
        return clean_url(text)
    except ValueError as error:
        raise typer.BadParameter(f"{text!r} {error}", param_hint=name) from None


def site_argument(text: str | None) -> str | None:
    from evercrawl_core.urls import site_of

    if text is None:
        return None
    host = f"[{text}]" if text.count(":") > 1 and "/" not in text and "[" not in text else text
    return site_of(url_argument(text if "://" in text else f"http://{host}", "--site"))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], right: Sequence[str] = ()) -> None:
    """Nothing is cut or wrapped, so that an id can be copied and a line can be searched."""
    from rich.cells import cell_len

    lines = [list(headings), *([printable("" if cell is None else str(cell)) for cell in row] for row in rows)]
    widths = [max(cell_len(line[column]) for line in lines) for column in range(len(headings))]
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            gap + cell if name in right else cell + gap for name, cell, gap in zip(headings, line, gaps, strict=True)
        ]
        print("  ".join(cells).rstrip())


def counts_in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])))
