import sys
from pathlib import Path
from typing import Annotated

import typer

from evercrawl._cli.options import Db, Since, Site, Until, site_argument, span_arguments
from evercrawl._cli.store_choice import open_store
from evercrawl._files.output import Format, check_output, format_of, write_rows


def export(
    format: Annotated[Format | None, typer.Option(case_sensitive=False, help="Default: by -o, else jsonl.")] = None,
    site: Site = None,
    since: Since = None,
    until: Until = None,
    delisted: Annotated[bool, typer.Option("--delisted", help="Also those that are no longer on sale.")] = False,
    history: Annotated[bool, typer.Option("--history", help="A row for each offer and run.")] = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")] = None,
    db: Db = None,
) -> None:
    """Print the offers that are on sale, or the history of all."""
    format = format or (output and format_of(output)) or Format.JSONL
    if format == Format.PARQUET and not output and sys.stdout.isatty():
        raise typer.BadParameter("Parquet is not for a terminal: add -o FILE", param_hint="--format")
    check_output(format, output)
    wanted, (start, end) = site_argument(site), span_arguments(since, until)
    with open_store(db) as store:
        rows = store.offers.history(wanted) if history else store.offers.latest(wanted)
        rows = (row for row in rows if delisted or not row["delisted_at"])
        write_rows((row for row in rows if (start or "") <= row["fetched_at"] < (end or "~")), format, output)
