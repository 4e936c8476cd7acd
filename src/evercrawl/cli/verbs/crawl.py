from pathlib import Path
from typing import Annotated, Any

import typer

from evercrawl.cli.options import DEFAULT_DB
from evercrawl.cli.output_choice import OutputFile, OutputFormat, choose_output
from evercrawl.cli.seed_options import Watch, seeds_from, with_seed_options


@with_seed_options
def crawl(
    urls: Annotated[list[str] | None, typer.Argument(metavar="URL...", help="Where to start.")] = None,
    watch: Watch = False,
    due: Annotated[bool, typer.Option("--due", help="Instead of URLs, run the file's seeds that are due.")] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start over instead of resuming.")] = False,
    db: Annotated[Path, typer.Option(metavar="FILE", help="Keeps progress, prices and pages.")] = DEFAULT_DB,
    file: OutputFile = None,
    format: OutputFormat = None,
    *,
    fields: dict[str, Any],
) -> None:
    """Crawl shops on this machine, and print their offers.

    The same command resumes a crawl that was killed, and starts a new run after one that finished.
    """
    from evercrawl.cli.crawl_report import crawl_and_report

    if bool(urls) == due:
        raise typer.BadParameter("give either URLs or --due")
    output = choose_output(file, format, db) if file or format else None
    crawl_and_report(seeds_from(urls or [], fields, watch=watch), db, output, fresh=fresh)
