"""What several verbs share: options, the choice between a cluster and a file, and printing."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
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
Since = Annotated[str | None, typer.Option(metavar="TIME", help="From 2027-01-31, a time in RFC 3339, or 7d ago.")]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Up to, and not including.")]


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
    if settings := cluster_settings(db):
        from evercrawl_core.logs import silence_drivers
        from evercrawl_core.stores.cassandra import cassandra_store

        silence_drivers()
        store = cassandra_store(settings)
    else:
        from evercrawl_core.settings import load_settings
        from evercrawl_core.stores.sqlite import SqliteBackend
        from evercrawl_core.stores.store import Store

        store = Store(SqliteBackend(db or DEFAULT_DB, create=False), load_settings())
    with closing(store):
        yield store


def url_argument(text: str, name: str) -> str:
    from evercrawl_core.seed_fields import clean_url

    return _cleaned(clean_url, text, name)


def site_argument(text: str | None) -> str | None:
    from evercrawl_core.seed_fields import clean_site

    return None if text is None else _cleaned(clean_site, text, "--site")


def span_arguments(since: str | None, until: str | None) -> tuple[str | None, str | None]:
    from evercrawl_core.moments import clean_moment

    start, end = since and _cleaned(clean_moment, since, "--since"), until and _cleaned(clean_moment, until, "--until")
    if start and end and start >= end:
        raise typer.BadParameter("it must be after --since; a date means the start of its day", param_hint="--until")
    return start or None, end or None


def _cleaned(clean: Callable[[str], str], text: str, name: str) -> str:
    try:
        return clean(text)
    except ValueError as error:
        raise typer.BadParameter(f"{text!r} {error}", param_hint=name) from None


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
