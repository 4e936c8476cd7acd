from pathlib import Path
from typing import Annotated, Any

import typer

from evercrawl._match import match_products
from evercrawl.cli.options import AsJson, product_file
from evercrawl.cli.output_choice import OutputFile, OutputFormat, choose_output
from evercrawl.cli.printing import print_table, say, shortened
from evercrawl_core.errors import FatalError

COLUMNS = ("left", "right", "status", "score", "reasons", "site", "left_name", "right_name")


def match(
    left: Annotated[Path, product_file("LEFT", "The catalogue: CSV, xlsx, JSON Lines or Parquet. Or -.")],
    right: Annotated[Path, product_file("RIGHT", "The offers, such as an export. Or -.")],
    as_json: AsJson = False,
    file: OutputFile = None,
    format: OutputFormat = None,
) -> None:
    """Find which product of LEFT each row of RIGHT is. It needs no database.

    Bad rows are named, and the others matched.
    """
    from evercrawl.cli.product_input import read_and_tell

    if str(left) == str(right) == "-":
        raise typer.BadParameter("only one of the two files can be standard input", param_hint="RIGHT")
    if file and file.is_file() and any(one.is_file() and one.samefile(file) for one in (left, right)):
        raise FatalError(f"Cannot write to {file}: it is one of the files to match. Choose another name.")
    output = choose_output(file, format, None)
    products, bad_left = read_and_tell(left)
    offers, bad_right = read_and_tell(right, ids_by_site=True)
    rows = match_products(products, offers)
    if as_json or file or format:
        output.write(rows, COLUMNS)
    else:
        headings = ("LEFT", "NAME", "RIGHT", "NAME", "SITE", "STATUS", "SCORE", "REASONS")
        print_table(headings, map(_listed, rows), right=["SCORE"])
    matched, bad = sum(row["status"] == "matched" for row in rows), len(bad_left) + len(bad_right)
    counts = f"{matched} matched, {len(rows) - matched} to review, {len(offers) - len(rows)} with no match"
    say(counts + (f", {bad} invalid." if bad else "."))
    if bad:
        raise typer.Exit(1)


def _listed(row: dict[str, Any]) -> tuple[object, ...]:
    pair = (row["left"], shortened(row["left_name"]), row["right"], shortened(row["right_name"]))
    return *pair, row["site"], row["status"], f"{row['score']:.2f}", "; ".join(row["reasons"])
