"""Finds the rows of a product file, whose format is told from its content."""

import csv
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path

from w3lib.encoding import read_bom

from evercrawl_core.catalog.keys import meaning_of
from evercrawl_core.errors import FatalError
from evercrawl_files.csv_reader import MAX_TITLE_LINES, SEPARATORS, cells_of, csv_rows, without_formula_guard
from evercrawl_files.json_reader import DECODER, JSON_START, json_values
from evercrawl_files.product_header import is_header, no_header
from evercrawl_files.product_rows import BadRow, Entry
from evercrawl_files.product_table import table_entries
from evercrawl_files.table_cells import Cell, Row, Tell
from evercrawl_files.xlsx_limits import WorkbookLimits

WORKBOOK_LIMITS = WorkbookLimits(unpacked_bytes=2**30, cells=40_000_000, elements=60_000_000)
MAX_CELL_CHARACTERS = 2**24  # a shop's export has whole pages of HTML in a cell


def entries_of(file: Path, tell: Tell) -> Iterator[Entry]:
    with file.open("rb") as source:
        start = source.read(4)
    if start == b"PK\3\4":
        return _workbook_entries(file, tell)
    if start == b"PAR1":
        return _parquet_entries(file)
    return _text_entries(file, read_bom(start)[0] or "utf-8", tell)


def _text_entries(file: Path, encoding: str, tell: Tell) -> Iterator[Entry]:
    with file.open(encoding=encoding, errors="replace") as source:
        lines = (line.removeprefix("\ufeff") for line in source)  # joined files have a mark each
        top = list(islice(lines, MAX_TITLE_LINES))
        if any("\0" in line for line in top):
            raise FatalError("The file is not text. Save it as xlsx, or in UTF-8 as CSV or JSON Lines.")
        first = next((line.strip() for line in top if line.strip()), "")
        if first.startswith("{") and JSON_START.match(first) and not first.endswith(("{", "[", ",")):
            yield from _json_lines(chain(top, lines))
        elif JSON_START.match(first) or first == "[]":
            yield from json_values("".join(chain(top, lines)))
        else:
            yield from _csv_entries(top, lines, tell)


def _json_lines(lines: Iterable[str]) -> Iterator[Entry]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield f"line {number}", DECODER.decode(line.strip())
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                yield BadRow(f"line {number}", None, f"row: is not valid JSON ({cause}); write one object a line")


def _csv_entries(top: list[str], rest: Iterator[str], tell: Tell) -> Iterator[Entry]:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    for index, line in enumerate(top):
        if separator := next((one for one in SEPARATORS if is_header(cells_of(line, one))), None):
            titles = [Row(f"line {at}", [*cells_of(title, separator)]) for at, title in enumerate(top[:index], 1)]
            rows = map(without_formula_guard, csv_rows(chain(top, rest), index, separator))
            return table_entries(titles, next(rows), rows, tell, separator)
    if any(map(JSON_START.match, top)):
        raise FatalError("The file seems to be JSON with other text before it. Remove that text.")
    raise no_header([cells_of(line, separator) for line in top for separator in SEPARATORS])


def _workbook_entries(file: Path, tell: Tell) -> Iterator[Entry]:
    """Of every sheet that shows and has a header."""
    from evercrawl_files.xlsx_reader import Workbook

    has_a_table = False
    others: list[list[Cell]] = []
    for sheet in Workbook(file.read_bytes(), WORKBOOK_LIMITS).sheets():
        top = list(islice(sheet.rows, MAX_TITLE_LINES))
        header = next((index for index, row in enumerate(top) if is_header(row.cells)), None)
        if header is None:
            others += [row.cells for row in top]
            if top and not sheet.is_hidden:
                tell(f"The sheet {sheet.name} has no header with an id and a name, so it is left out.")
        elif sheet.is_hidden:
            tell(f"The sheet {sheet.name} is hidden, so it is left out.")
        else:
            has_a_table = True
            yield from table_entries(top[:header], top[header], chain(top[header + 1 :], sheet.rows), tell)
    if not has_a_table:
        raise no_header(others)


def _parquet_entries(file: Path) -> Iterator[Entry]:
    if find_spec("pyarrow") is None:
        raise FatalError("Parquet needs an extra: install evercrawl with [parquet].")
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(file) as table:
            columns = list(filter(meaning_of, table.schema_arrow.names))
            if not is_header(columns):
                raise no_header([table.schema_arrow.names])
            batches = table.iter_batches(5000, columns=columns)
            rows = chain.from_iterable(batch.to_pylist(maps_as_pydicts="lossy") for batch in batches)
            yield from ((f"row {number}", row) for number, row in enumerate(rows, 1))
    except pyarrow.ArrowException as error:
        raise FatalError(f"The file cannot be read as Parquet: {error!s:.200}. Write it again.") from None
