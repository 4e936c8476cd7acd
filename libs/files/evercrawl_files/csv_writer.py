"""Rows as CSV that a spreadsheet opens right, and in which it finds no formula."""

import codecs
import json
import os
import re
import stat
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, BinaryIO

from evercrawl_files.columns import Rows

# Opened with another separator than ours, the quotes do not count: a cell may start after any such mark.
_FORMULA = re.compile(
    r"""(
        (?: ^ | [;|\t\r\n] ) (?> (?![\t\r\n]) [\s"\0-\x1f] )*+ (?= [=+\-@＝＋－＠] )
        | [ ] "*+ (?= =\S )
    ) (.)""",
    re.VERBOSE,
)
_EMPTY: tuple[object, ...] = (None, [], {})
_NEEDS_QUOTES = re.compile(r'[",;|\s]')


def write_csv(rows: Rows, out: BinaryIO, columns: Sequence[str]) -> None:
    # Without the mark Excel garbles accents. A pipe leads to a program, which may take it for a part of a name.
    status = os.fstat(out.fileno())
    if stat.S_ISREG(status.st_mode) and not status.st_size:
        out.write(codecs.BOM_UTF8)
    out.write(_line(columns))
    out.writelines(_line(_value(row, name) for name in columns) for row in rows)


def _value(row: dict[str, Any], name: str) -> object:
    value = row.get(name)
    return Decimal(value) if name == "gap" and value else value  # the one price that may be below zero


def _line(values: Iterable[object]) -> bytes:
    return (",".join(["" if value in _EMPTY else _cell(value) for value in values]) + "\r\n").encode()


def _cell(value: object) -> str:
    """The csv module would quote only for the comma, and LibreOffice splits at several marks at once."""
    if isinstance(value, str) and value[:1].isalnum() and not _NEEDS_QUOTES.search(value):
        return value  # most are such, and need no search for a formula
    if type(value) in (int, float, Decimal):
        return str(value)  # its minus starts no formula
    text = _defused(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _defused(value: object) -> str:
    """JSON can spell the sign in another way, and so stays as it reads."""
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'\2", value)
    return _FORMULA.sub(lambda found: f"{found[1]}\\u{ord(found[2]):04x}", json.dumps(value, ensure_ascii=False))
