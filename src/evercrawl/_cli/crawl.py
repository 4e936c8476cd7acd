from pathlib import Path
from typing import Annotated

import typer

from evercrawl._cli.common import DEFAULT_DB
from evercrawl._cli.hints import Currency, Rules, hint_fields


def crawl(
    urls: Annotated[list[str] | None, typer.Argument(metavar="URL...", help="Where to start.")] = None,
    rate: Annotated[float, typer.Option(metavar="N", help="Requests a second per host, up to 10000.")] = 1,
    max_pages: Annotated[int | None, typer.Option(metavar="N", help="Stop after this many pages for each URL.")] = None,
    rule: Rules = None,
    currency: Currency = None,
    due: Annotated[bool, typer.Option("--due", help="Instead of URLs, run the file's seeds that are due.")] = False,
    db: Annotated[Path, typer.Option(metavar="FILE", help="Keeps progress, prices and pages.")] = DEFAULT_DB,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write a .jsonl, .json, .csv or .parquet file."),
    ] = None,
) -> None:
    """Crawl shops on this machine, and print their offers.

    The same command resumes a crawl that was killed, and starts a new run after one that finished.
    """
    from evercrawl._cli.crawling import crawl_and_report
    from evercrawl_core.seeds import InvalidSeedError, parse_seed

    if bool(urls) == due:
        raise typer.BadParameter("give either URLs or --due")
    try:
        options = {"rate": rate, "max_pages": max_pages} | hint_fields(rule, currency)
        seeds = [parse_seed({"url": url} | options) for url in urls or ()]
    except InvalidSeedError as error:
        raise typer.BadParameter(str(error)) from None
    crawl_and_report(seeds, db, output)
