"""The options and arguments that several verbs share."""

from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import typer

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


def product_file(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, exists=True, dir_okay=False, allow_dash=True, help=help)


def rates_argument(texts: list[str] | None, name: str) -> dict[str, Decimal]:
    from evercrawl_core.catalog.comparing import clean_rates

    try:
        return clean_rates(texts or [])
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=name) from None


def url_argument(text: str, name: str) -> str:
    from evercrawl_core.seeds.fields import clean_url

    return _cleaned(clean_url, text, name)


def site_argument(text: str | None, name: str = "--site") -> str | None:
    from evercrawl_core.seeds.fields import clean_site

    return None if text is None else _cleaned(clean_site, text, name)


def cursor_argument(text: str | None) -> str | None:
    from evercrawl_store.cursors import clean_cursor

    return None if text is None else _cleaned(clean_cursor, text, "--after")


def span_arguments(since: str | None, until: str | None) -> tuple[str | None, str | None]:
    from evercrawl_store.time_bounds import clean_time_bound

    start, end = (
        since and _cleaned(clean_time_bound, since, "--since"),
        until and _cleaned(clean_time_bound, until, "--until"),
    )
    if start and end and start >= end:
        raise typer.BadParameter("it must be after --since; a date means the start of its day", param_hint="--until")
    return start or None, end or None


def _cleaned(clean: Callable[[str], str], text: str, name: str) -> str:
    try:
        return clean(text)
    except ValueError as error:
        raise typer.BadParameter(f"{text!r} {error}", param_hint=name) from None
