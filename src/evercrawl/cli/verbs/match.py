from pathlib import Path
from typing import Annotated, Any

import typer

from evercrawl._match import match_products
from evercrawl.cli.options import AsJson
from evercrawl.cli.output_choice import OutputFile, OutputFormat, choose_output
from evercrawl.cli.printing import print_table, say
from evercrawl_core.contracts.records.catalog import Product
from evercrawl_core.errors import FatalError

COLUMNS = ("left", "right", "status", "score", "reasons", "site", "left_name", "right_name")
NAME_WIDTH = 60


def _product_file(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, exists=True, dir_okay=False, allow_dash=True, help=help)


def match(
    left: Annotated[Path, _product_file("LEFT", "The catalogue: CSV, xlsx, JSON Lines or Parquet. Or -.")],
    right: Annotated[Path, _product_file("RIGHT", "The offers, such as an export. Or -.")],
    as_json: AsJson = False,
    file: OutputFile = None,
    format: OutputFormat = None,
) -> None:
    """Find which product of LEFT each row of RIGHT is. It needs no database.

    Bad rows are named, and the others matched.
    """
    if str(left) == str(right) == "-":
        raise typer.BadParameter("only one of the two files can be standard input", param_hint="RIGHT")
    if file and file.is_file() and any(one.is_file() and one.samefile(file) for one in (left, right)):
        raise FatalError(f"Cannot write to {file}: it is one of the files to match. Choose another name.")
    output = choose_output(file, format, None)
    products, bad_left = _read(left, ids_by_site=False)
    offers, bad_right = _read(right, ids_by_site=True)
    rows = match_products(products, offers)
    if as_json or file or format:
        output.write(rows, COLUMNS)
    else:
        headings = ("LEFT", "NAME", "RIGHT", "NAME", "SITE", "STATUS", "SCORE", "REASONS")
        print_table(headings, map(_listed, rows), right=["SCORE"])
    matched, bad = sum(row["status"] == "matched" for row in rows), bad_left + bad_right
    counts = f"{matched} matched, {len(rows) - matched} to review, {len(offers) - len(rows)} with no match"
    say(counts + (f", {bad} invalid." if bad else "."))
    if bad:
        raise typer.Exit(1)


def _read(path: Path, *, ids_by_site: bool) -> tuple[list[Product], int]:
    """The products, and how many rows are bad."""
    from evercrawl.files.product_files import read_products

    name = "standard input" if str(path) == "-" else path
    products, bad = [], 0
    try:
        for row in read_products(path, ids_by_site=ids_by_site, tell=lambda words: say(f"{name}: {words}")):
            if isinstance(row, Product):
                products.append(row)
            else:
                say(f"{name}, {row}")
                bad += 1
    except FatalError as error:
        raise FatalError(f"{name}: {error}") from None
    return products, bad


def _listed(row: dict[str, Any]) -> tuple[object, ...]:
    pair = (row["left"], _shortened(row["left_name"]), row["right"], _shortened(row["right_name"]))
    return *pair, row["site"], row["status"], f"{row['score']:.2f}", "; ".join(row["reasons"])


def _shortened(name: str) -> str:
    return name if len(name) <= NAME_WIDTH else name[: NAME_WIDTH - 1] + "…"
