from typing import Annotated

import typer

from evercrawl.cli.known_names import check_site
from evercrawl.cli.options import Db, Since, Site, Until, site_argument, span_arguments
from evercrawl.cli.output_choice import OutputFile, OutputFormat, choose_output
from evercrawl.cli.store_choice import open_store
from evercrawl_files.columns import OFFER_COLUMNS


def export(
    format: OutputFormat = None,
    site: Site = None,
    since: Since = None,
    until: Until = None,
    delisted: Annotated[bool, typer.Option("--delisted", help="Also those that the shop has delisted.")] = False,
    history: Annotated[bool, typer.Option("--history", help="A row for each offer and run.")] = False,
    file: OutputFile = None,
    db: Db = None,
) -> None:
    """Print the offers that are not delisted, or the history of all."""
    output = choose_output(file, format, db)
    wanted, (start, end) = site_argument(site), span_arguments(since, until)
    with open_store(db) as store:
        check_site(store, wanted, db)
        rows = store.offers.history(wanted, start, end) if history else store.offers.latest(wanted)
        rows = (row for row in rows if delisted or not row["delisted_at"])
        output.write((row for row in rows if (start or "") <= row["fetched_at"] < (end or "~")), OFFER_COLUMNS)
