"""Reads URLs that have no header. A URL may hold a comma, so a row of a table can pass for one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from evercrawl_core.seeds.fields import ONE_BY_ONE, clean_url
from evercrawl_core.seeds.typed_text import SPREADSHEET_ERROR, WIDE_SEPARATORS, holds_several_urls, split_urls, trimmed
from evercrawl_core.seeds.validation import InvalidSeedError, excerpt
from evercrawl_core.web.urls import MAX_URL_LENGTH, url_key
from evercrawl_files.csv_reader import SEPARATORS
from evercrawl_files.table_cells import Cell, Row, Unreadable

_NEEDS_A_HEADER = "a table needs a header with a column called url"
_MARKS = SEPARATORS + WIDE_SEPARATORS
_SEPARATOR = re.compile(f"[{_MARKS}]")
_SEVERAL_URLS = re.compile(rf"[\t\r\n]|[\s{_MARKS}](https?://|www\.)|^(https?://)?[^/?]*[{_MARKS}]", re.IGNORECASE)
_NAME_THEN_URL = re.compile(rf"#(?!\s|https?:)[^{_MARKS}]*[{_MARKS}].*https?://")
_GOES_ON = re.compile(
    r"[^?]*[^/?][,;|][^/,;|]+(/|\.html?|\.php|\.aspx?)(\?[^,;|]*)?"  # /kettle,p12.html
    r"|[^,;|]*;jsessionid=[^,;|]*"
    r"|[^,;|?]*\?.*&[^,;|=]+=[^,;|]*"  # ?colour=red,blue&page=2
)


def list_entries(lines: Sequence[str], *, splits_lines: bool = False) -> Iterator[tuple[str, object]]:
    texts = {number: text for number, text in enumerate(map(trimmed, lines), 1) if text.strip(_MARKS + ' "')}
    texts = {number: text for number, text in texts.items() if not is_comment(text) or _NAME_THEN_URL.match(text)}
    # A program writes separators on every row of a table.
    is_no_table = any("://" in text and not _SEPARATOR.search(text) for text in texts.values())
    for number, text in texts.items():
        parts = split_urls(text) if splits_lines and holds_several_urls(text) else [text]
        for part in parts if len(parts) > 1 and all(holds_a_url([part]) for part in parts) else [text]:
            yield f"line {number}", lone_url(part, is_no_table=is_no_table)


def column_entries(rows: Iterable[Row]) -> Iterator[tuple[str, object]]:
    """Of a sheet."""
    for row in rows:
        cells = [cell for cell in row.cells if str(cell).strip()]
        if not cells or (is_comment(str(cells[0])) and not holds_a_url(cells[1:])):
            continue
        if len(cells) > 1:
            yield row.place, InvalidSeedError(f"url: the row has {len(cells)} values; {_NEEDS_A_HEADER}")
        elif isinstance(cells[0], Unreadable):
            yield row.place, InvalidSeedError(f"url: {cells[0].words}")
        elif fault := fault_in_link("url", cells[0], row.links.get(row.cells.index(cells[0]))):
            yield row.place, fault
        elif any(mark in str(cells[0]) for mark in WIDE_SEPARATORS):
            yield row.place, lone_url(str(cells[0]))
        else:
            yield row.place, fault_in_url(str(cells[0])) or {"url": cells[0]}


def lone_url(line: str, *, is_no_table: bool = False) -> object:
    text = line.strip(_MARKS + " ")  # a spreadsheet's empty columns
    if quoted := re.fullmatch(r'"([^"]*)"', text):
        return fault_in_url(quoted[1]) or {"url": quoted[1]}
    before = _SEPARATOR.split(text)[0]
    is_one = (
        before == text or (len(text) <= MAX_URL_LENGTH and _GOES_ON.fullmatch(text)) or (is_no_table and "?" in before)
    )
    if not is_one or re.search(r'[\s"]', text):
        advice = f"{_NEEDS_A_HEADER} and one separator, and a URL with a comma, ; or | needs quotes"
        advice += f". For several, {ONE_BY_ONE}" * holds_several_urls(text)
        return InvalidSeedError(f"url: {excerpt(text)} may not be one URL; {advice}")
    return fault_in_url(text) or {"url": text}


def fault_in_url(text: str) -> InvalidSeedError | None:
    """A browser's rules would make one URL of these."""
    if _SEVERAL_URLS.search(text.strip()):
        return InvalidSeedError(f"url: {excerpt(text)} is not one URL; {ONE_BY_ONE}")
    return None


def fault_in_link(field: str, cell: Cell, link: str | None) -> InvalidSeedError | None:
    """The text may be a label for the link, or the link may be left from an earlier text."""
    if not link or not (page := _page(link)) or page in map(_page, split_urls(str(cell))):
        return None
    advice = "make them the same, or remove the link"
    return InvalidSeedError(f"{field}: shows {excerpt(cell)} but links to {excerpt(link)}; {advice}")


def _page(text: str) -> str | None:
    """Without the scheme, since a spreadsheet links a bare domain with http."""
    try:
        return url_key(clean_url(text).partition("://")[2].removeprefix("www."))
    except ValueError:
        return None


def is_comment(text: str) -> bool:
    return text.lstrip().startswith("#") and not SPREADSHEET_ERROR.match(text.lstrip())


def holds_a_url(cells: Iterable[Cell]) -> bool:
    for cell in cells:
        with suppress(ValueError):
            if re.search("[A-Za-z]", str(cell)) and clean_url(cell):  # a date would pass for an IP address
                return True
    return False
