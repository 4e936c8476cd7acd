"""Reads the JSON that shops embed, which is often only nearly valid. What cannot be read is None.

Not chompjs: it gives up at a stray quote, a missing comma or bracket, or a bad escape, and reads `!0` as text.
"""

import html
import json
import re
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from evercrawl_core.contracts.cuts import Cut
from evercrawl_extraction.limits import note_cut

MAX_REPAIR_CHARACTERS = 2**20
MAX_VALUES = 200_000  # that one walk looks at
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
_START = re.compile(r"\{|(?<!CDATA)(?<!<!)\[")
# Groups before `*+` are atomic, since Python before 3.11.5 keeps what a failed repeat of a plain group has consumed.
_TOKEN = re.compile(
    r"""(?P<skip>\s+|/\*(?:.*?\*/|.*)|//[^\n]*|<!--|-->)
    | (?P<mark>[][{}:,])
    | "(?P<double>(?>[^"\\] | \\. | "(?!  # a quote ends the text only before what may follow a value
        \s*+(?:[]}:] | $ | /[/*] | ,\s*+(?:["'\]}{\[/] | [\w$@]++\s*+: | (?:-?\d++|true|false|null)\s*+[],.eE])) | \s++"
      ))*+)"
    | '(?P<single>(?>[^'\\]|\\.)*+)'
    | (?P<bare>[^][{}:,\s]+)""",
    re.VERBOSE | re.DOTALL,
)
_LITERAL = re.compile(r"true|false|null|-?(0|[1-9]\d{0,30})(\.\d+)?([eE][+-]?\d{1,3})?")
_ESCAPE_OR_QUOTE = re.compile(r'\\(["\\/bfnrt]|u[0-9a-fA-F]{4})|\\x([0-9a-fA-F]{2})|\\(\'?)|"')


@dataclass(frozen=True, slots=True, eq=False)
class Parsed:
    text: str
    value: Any


PARSED: ContextVar[list[Parsed]] = ContextVar("parsed")  # all of a page's JSON, in which a price's place is looked up


def json_values(text: str) -> Iterator[Any]:
    """Each value in a script. Whatever wraps or parts them, such as a comment or a semicolon, is passed over."""
    written = text
    if "&quot;" in text[:200] and '"' not in text[:200]:
        text = html.unescape(text)
    position = 0
    while start := _START.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except (ValueError, ArithmeticError, RecursionError):
            yield _noted(written, _repaired(text, start.start()))
            return
        yield _noted(written, value)


def json_at(text: str, start: int) -> Any:
    """The object or array that begins there, in JSON or as a plain JavaScript literal."""
    try:
        return _noted(text, _DECODER.raw_decode(text, start)[0])
    except (ValueError, ArithmeticError, RecursionError):
        return _noted(text, _repaired(text, start))


def objects_in(value: object) -> Iterator[dict[str, Any]]:
    return (one for one in containers_in(value) if isinstance(one, dict))


def containers_in(value: object) -> Iterator[Any]:
    """Outer ones first, and each once. What the caller puts into one is walked too."""
    pending: list[Any]
    pending, seen = [value] * isinstance(value, dict | list), set()
    for item in pending:
        if id(item) not in seen:
            seen.add(id(item))
            yield item
            if len(pending) < MAX_VALUES:
                pending += [
                    one for one in (item.values() if isinstance(item, dict) else item) if type(one) in (dict, list)
                ]
            else:
                note_cut(Cut.PAGE)


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _noted(text: str, value: Any) -> Any:
    PARSED.get([]).append(Parsed(text, value))
    return value


def _repaired(text: str, start: int) -> Any:
    """Mends comments, quotes, escapes, and commas or brackets that are missing or in excess."""
    parts: list[str] = []
    closers: list[str] = []
    for token in _TOKEN.finditer(text, start, start + MAX_REPAIR_CHARACTERS):
        kind, last = token.lastgroup or "skip", parts[-1] if parts else "["
        part = token[kind]
        if kind == "skip":
            continue
        if kind == "mark" and part in ",]}":
            if last == ":":
                parts.append("null")
            if part != "," and closers:
                parts.append(closers.pop())
                if not closers:
                    break
            continue
        if last not in ("{", "[", ":") and (kind, part) != ("mark", ":"):
            parts.append(",")
        if kind == "mark":
            closers += {"{": "}", "[": "]"}.get(part, "")
        elif kind != "bare" or not _LITERAL.fullmatch(part) or (closers[-1:] == ["}"] and last != ":"):
            part = {"undefined": "null", "!0": "true", "!1": "false"}.get(token[0]) or _quoted(part)
        parts.append(part)
    else:
        if len(text) - start > MAX_REPAIR_CHARACTERS:
            note_cut(Cut.PAGE)
            return None
        if parts[-1:] not in (["}"], ["]"]):
            return None  # it may have been cut within a number
    try:
        return _DECODER.decode("".join(parts + closers[::-1]))
    except RecursionError:
        note_cut(Cut.PAGE)
        return None
    except (ValueError, ArithmeticError):
        return None


def _quoted(text: str) -> str:
    def mend(found: re.Match[str]) -> str:
        if found[2]:
            return f"\\u00{found[2]}"
        return found[0] if found[1] else found[3] or f"\\{found[0]}"

    return f'"{_ESCAPE_OR_QUOTE.sub(mend, text)}"'
