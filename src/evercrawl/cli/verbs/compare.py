from typing import Annotated

import typer

from evercrawl.cli.options import AsJson, Db, rates_argument
from evercrawl.cli.output_choice import OutputFile, OutputFormat, choose_output
from evercrawl.cli.store_choice import open_store


def compare(
    undercut: Annotated[bool, typer.Option("--undercut", help="Only products that a competitor has for less.")] = False,
    each_offer: Annotated[bool, typer.Option("--all", help="A row for each competitor's offer.")] = False,
    products: Annotated[list[str] | None, typer.Option("--product", metavar="ID", help="Repeatable.")] = None,
    rates: Annotated[
        list[str] | None, typer.Option("--rate", metavar="RATE", help="USD/EUR=0.92 for one USD in EUR. Repeatable.")
    ] = None,
    as_json: AsJson = False,
    file: OutputFile = None,
    format: OutputFormat = None,
    db: Db = None,
) -> None:
    """Show who is cheaper than you, the widest gap first.

    With no catalogue, show the offers of different shops that share a GTIN, or a brand and an MPN.
    """
    from evercrawl.cli.comparison_report import report_comparison

    output, more_rates = choose_output(file, format, db), rates_argument(rates, "--rate")
    with open_store(db) as store:
        wanted = output if as_json or file or format else None
        report_comparison(store, wanted, products or [], more_rates, only_undercut=undercut, each_offer=each_offer)
