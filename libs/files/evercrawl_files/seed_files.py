"""Reads a file of seeds: JSON, JSON Lines, CSV, xlsx, or a URL a line."""

import io
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from w3lib.encoding import html_to_unicode

from evercrawl_core.contracts.records.seeds import Seed, SeedCommand
from evercrawl_core.errors import FatalError
from evercrawl_core.seeds.validation import MAX_SEEDS_AT_ONCE, InvalidSeedError, field_name, parse_entry, seed_id_of
from evercrawl_files.csv_reader import MAX_TITLE_LINES, SEPARATORS, cells_of, csv_rows
from evercrawl_files.json_reader import JSON_START, json_values
from evercrawl_files.seed_list import column_entries, holds_a_url, list_entries
from evercrawl_files.seed_table import is_header, table_entries
from evercrawl_files.table_cells import Row, Tell
from evercrawl_files.xlsx_limits import WorkbookLimits

MAX_FILE_BYTES = 64 * 2**20
_YAML_URL = re.compile(r"\s*(- +)?url: ")
Values = Iterable[tuple[str, object]]  # each with its place


@dataclass(frozen=True)
class Entry:
    place: str  # such as "line 7"
    command: Seed | SeedCommand | InvalidSeedError


def read_seed_file(file: Path, tell: Tell) -> list[Entry]:
    """`-` is standard input. `tell` hears of the sheets and rows that are left out."""
    with nullcontext(sys.stdin.buffer) if str(file) == "-" else file.open("rb") as source:
        return parse_seed_file(source.read(MAX_FILE_BYTES + 1), tell)


def parse_seed_file(
    content: bytes, tell: Tell, defaults: Mapping[str, object] | None = None, *, splits_lines: bool = False
) -> list[Entry]:
    """`defaults` fill in a seed's empty fields. With `splits_lines`, a line with no header may hold several URLs."""
    if len(content) > MAX_FILE_BYTES:
        raise FatalError(f"The file is over {MAX_FILE_BYTES // 2**20} MiB. Split it.")
    entries: list[Entry] = []
    seen: dict[str, Entry] = {}
    is_a_workbook = content.startswith(b"PK\3\4")
    for place, value in _workbook_values(content, tell) if is_a_workbook else _text_values(content, tell, splits_lines):
        if len(entries) == MAX_SEEDS_AT_ONCE:
            raise FatalError(f"The file holds more than {MAX_SEEDS_AT_ONCE} seeds. Split it.")
        try:
            if isinstance(value, InvalidSeedError):
                raise value
            entry = Entry(place, parse_entry(_filled_in(value, defaults) if defaults else value))
            if isinstance(entry.command, Seed):
                first = seen.setdefault(seed_id_of(entry.command), entry)
                if isinstance(first.command, Seed) and replace(first.command, name=entry.command.name) != entry.command:
                    raise InvalidSeedError(f"id: {first.place} is the same seed with other values; give each an id")
                if first is not entry:
                    continue
        except InvalidSeedError as error:
            entry = Entry(place, error)
        entries.append(entry)
    if garbled := next((one for one in entries if "\ufffd" in (getattr(one.command, "name", None) or "")), None):
        tell(f"The name at {garbled.place} holds bytes that are not UTF-8. Save the file as UTF-8 to mend such names.")
    return entries


def _filled_in(value: object, defaults: Mapping[str, object]) -> object:
    if not isinstance(value, dict):
        return value
    given = {field_name(key) for key, cell in value.items() if cell is not None and str(cell).strip()}
    return value if "action" in given else value | {name: one for name, one in defaults.items() if name not in given}


def _text_values(content: bytes, tell: Tell, splits_lines: bool) -> Values:
    text = html_to_unicode("text/plain; charset=utf-8", content)[1]
    if "\0" in text:
        raise FatalError("The file is not text. Save it as xlsx, or in UTF-8 as CSV, JSON or a URL a line.")
    lines = io.StringIO(text, newline=None).readlines()
    if text.lstrip().startswith(("[", "{")):
        return json_values("".join(lines))
    for index, line in enumerate(lines[:MAX_TITLE_LINES]):
        if separators := [one for one in SEPARATORS if is_header(cells_of(line, one))]:
            above = enumerate(lines[:index], 1)
            titles = [Row(f"line {number}", [*cells_of(title, separators[0])]) for number, title in above]
            rows = csv_rows(lines, index, separators[0])
            return table_entries(titles, next(rows), rows, tell)
    if any(map(_YAML_URL.match, lines[:MAX_TITLE_LINES])):
        raise FatalError("The file seems to be YAML. Save it as JSON, CSV, xlsx or a URL a line.")
    # Behind a stray first line, the items of a list in JSON would pass for a URL a line.
    if any(map(JSON_START.match, lines[:MAX_TITLE_LINES])):
        return json_values("".join(lines))
    return list_entries(lines, splits_lines=splits_lines)


def _workbook_values(content: bytes, tell: Tell) -> Iterator[tuple[str, object]]:
    """Every sheet with a header. Where none has one, every sheet of URLs."""
    from evercrawl_files.xlsx_reader import Workbook

    lists: list[tuple[str, Iterable[Row]]] = []
    has_a_table = False
    for sheet in Workbook(content, WorkbookLimits()).sheets():
        top = list(islice(sheet.rows, MAX_TITLE_LINES))
        header = next((index for index, row in enumerate(top) if is_header(row.cells)), None)
        if sheet.is_hidden:
            if header is not None or any(holds_a_url(row.cells) for row in top):
                tell(f"The sheet {sheet.name} is hidden, so it is left out.")
        elif header is not None:
            has_a_table = True
            yield from table_entries(top[:header], top[header], chain(top[header + 1 :], sheet.rows), tell)
        else:
            rows = [*top, *sheet.rows]
            if any(holds_a_url(row.cells) for row in rows):
                lists.append((sheet.name, rows))
    for name, listed in lists:
        if has_a_table:
            tell(f"The sheet {name} has no column called url, so it is left out.")
        else:
            yield from column_entries(listed)
