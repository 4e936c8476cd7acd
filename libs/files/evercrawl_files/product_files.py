"""Reads a file of products: CSV, xlsx, JSON, JSON Lines or Parquet."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from evercrawl_core.contracts.records.catalog import Product
from evercrawl_core.errors import FatalError
from evercrawl_core.web.currencies import CURRENCIES
from evercrawl_files.product_formats import entries_of
from evercrawl_files.product_rows import BadRow, checked_products, keep_quiet
from evercrawl_files.table_cells import Tell

__all__ = ["NO_PRICES", "BadRow", "read_products", "spared_ids"]
NO_PRICES = "No product has a price, so nobody can be cheaper. Is its column called `price`?"


def read_products(
    path: Path, *, currency: str | None = None, ids_by_site: bool = False, tell: Tell = keep_quiet
) -> Iterator[Product | BadRow]:
    """`-` is standard input. A fault of the whole file raises FatalError, which may come after some rows.

    `currency` is for prices that name none. With `ids_by_site`, two sites may use one id. `tell` hears of the sheets,
    columns and rows that are left out.
    """
    code = currency.strip().upper() if currency else None
    if code and code not in CURRENCIES:
        raise FatalError(f"{currency!r} is not a currency. Give an ISO 4217 code such as EUR.")
    try:
        with _rereadable(path) as file:
            yield from checked_products(
                entries_of(file, tell), lambda: entries_of(file, keep_quiet), currency=code, ids_by_site=ids_by_site
            )
    except OSError as error:
        raise FatalError(f"Cannot read {path}: {error.strerror or error}.") from None


def spared_ids(bad: list[BadRow], tell: Tell) -> set[str] | None:
    """The products that stay though a file replaces the catalogue. None if all must."""
    if all(row.id for row in bad):
        return {str(row.id) for row in bad}
    tell("Nothing is removed, since a bad row has no readable id and may be any product.")
    return None


@contextmanager
def _rereadable(path: Path) -> Iterator[Path]:
    """A pipe is copied to a file, since an ambiguous price needs a second look at its whole column."""
    with ExitStack() as stack:
        if str(path) == "-" or not path.is_file():
            with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as source:
                copy = stack.enter_context(tempfile.NamedTemporaryFile())
                shutil.copyfileobj(source, copy)
                copy.flush()
            path = Path(copy.name)
        yield path
