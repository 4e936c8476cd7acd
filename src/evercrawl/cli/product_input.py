"""Reads a file of products for a command, and names its bad rows."""

from pathlib import Path

from evercrawl.cli.printing import say
from evercrawl_core.contracts.records.catalog import Product
from evercrawl_core.errors import FatalError
from evercrawl_files.product_files import BadRow, read_products


def read_and_tell(
    path: Path, *, currency: str | None = None, ids_by_site: bool = False
) -> tuple[list[Product], list[BadRow]]:
    name = "standard input" if str(path) == "-" else path
    products, bad = [], []
    try:
        for row in read_products(
            path, currency=currency, ids_by_site=ids_by_site, tell=lambda words: say(f"{name}: {words}")
        ):
            if isinstance(row, Product):
                products.append(row)
            else:
                say(f"{name}, {row}")
                bad.append(row)
    except FatalError as error:
        raise FatalError(f"{name}: {error}") from None
    return products, bad
