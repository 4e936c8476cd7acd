"""Reads a file of seeds: JSON, JSON Lines, CSV, or a URL a line."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from w3lib.encoding import html_to_unicode

from evercrawl_core.errors import FatalError
from evercrawl_core.records import Seed, SeedCommand
from evercrawl_core.seeds import MAX_SEEDS_AT_ONCE, InvalidSeedError, field_name, parse_entry, seed_id_of

MAX_FILE_BYTES = 64 * 2**20
MAX_TITLE_LINES = 20
_SEPARATORS = ",;\t|"
_VALUE, _ITEM = re.compile(r"\S"), re.compile(r"[^\s,]")


@dataclass(frozen=True)
class Entry:
    place: str  # such as "line 7"
    command: Seed | SeedCommand | InvalidSeedError


def read_seed_file(content: bytes) -> list[Entry]:
    if len(content) > MAX_FILE_BYTES:
        raise FatalError(f"The file is over {MAX_FILE_BYTES // 2**20} MiB. Split it.")
    text = html_to_unicode("text/plain; charset=utf-8", content)[1]
    if "\0" in text:
        raise FatalError("The file is not text. Save it as CSV, JSON or a URL a line, in UTF-8.")
    lines = io.StringIO(text, newline=None).readlines()
    is_json = text.lstrip().startswith(("[", "{"))
    entries: list[Entry] = []
    seen: dict[str, Entry] = {}
    for place, value in _json_values("".join(lines)) if is_json else _rows(lines):
        if len(entries) == MAX_SEEDS_AT_ONCE:
            raise FatalError(f"The file holds more than {MAX_SEEDS_AT_ONCE} seeds. Split it.")
        try:
            if isinstance(value, InvalidSeedError):
                raise value
            entry = Entry(place, parse_entry(value))
            if isinstance(entry.command, Seed):
                first = seen.setdefault(seed_id_of(entry.command), entry)
                if first.command != entry.command:
                    raise InvalidSeedError(f"id: {first.place} is the same seed with other values; give each an id")
                if first is not entry:
                    continue
        except InvalidSeedError as error:
            entry = Entry(place, error)
        entries.append(entry)
    return entries


def _json_values(text: str) -> Iterator[tuple[str, object]]:
    """One document, or one after another. An array gives its items."""
    line, counted = 1, 0
    try:
        for start, value, item in _json_items(text):
            line, counted = line + text.count("\n", counted, start), start
            yield f"line {line}" + f", item {item}" * bool(item), value
    except (ValueError, RecursionError) as error:
        raise FatalError(f"The file is not valid JSON: {error}.") from None


def _json_items(text: str) -> Iterator[tuple[int, object, int]]:
    """Where each starts, its value, and its number in its array."""
    decoder, position = json.JSONDecoder(), 0
    while found := _VALUE.search(text, position):
        document, position = decoder.raw_decode(text, start := found.start())
        if not isinstance(document, list):
            yield start, document, 0
            continue
        end = start + 1
        for number, item in enumerate(document, 1):
            start = next(_ITEM.finditer(text, end)).start()
            _, end = decoder.raw_decode(text, start)
            yield start, item, number


def _rows(lines: list[str]) -> Iterator[tuple[str, object]]:
    header = _find_header(lines)
    if header is None:
        for number, line in enumerate(lines, 1):
            if line.strip(_SEPARATORS + " \n") and not line.lstrip().startswith("#"):
                yield f"line {number}", _lone_url(line.strip())
        return
    above, separator = header
    reader = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True)
    try:
        names = next(reader)
        fields = [field_name(name) for name in names]
        if twice := next((name for name in fields if name and fields.count(name) > 1), None):
            raise FatalError(f"Line {above + 1} has two columns for {twice}.")
        for cells in reader:
            is_header = [field_name(cell) for cell in cells] == fields
            if "".join(cells).strip() and not cells[0].startswith("#") and not is_header:
                yield f"line {above + reader.line_num}", _named(names, cells)
    except csv.Error as error:
        raise FatalError(f"Line {above + reader.line_num} is not valid CSV: {error}.") from None


def _find_header(lines: list[str]) -> tuple[int, str] | None:
    """The first line with a column called url, and its separator."""
    for index, line in enumerate(lines[:MAX_TITLE_LINES]):
        for separator in _SEPARATORS:
            if any(field_name(cell.strip().strip('"')) == "url" for cell in line.split(separator)):
                return index, separator
    return None


def _named(names: list[str], cells: list[str]) -> object:
    for column, cell in enumerate(cells):
        if cell.strip() and (column >= len(names) or not names[column].strip()):
            return InvalidSeedError(f"column {column + 1}: has no name; quote a value that holds the separator")
    return dict(zip(names, cells, strict=False))


def _lone_url(line: str) -> object:
    if re.search(r"\s|[,;|][\d*]*$", line):
        return InvalidSeedError(f"url: {line[:80]!r} is not one URL; a table needs a header with a column called url")
    return {"url": line.strip('"')}
