"""Finds the entries of a JSON or JSON Lines file, each with its line."""

import json
import re
from collections.abc import Iterator

from evercrawl_core.errors import FatalError
from evercrawl_core.seeds.validation import excerpt, field_name, is_comment_field

JSON_START = re.compile(r'\s*(\[\s*($|\{)|\{\s*($|"))')
_VALUE, _ITEM = re.compile(r"\S"), re.compile(r"[^\s,]")


def json_values(text: str) -> Iterator[tuple[str, object]]:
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
    position = 0
    while found := _VALUE.search(text, position):
        document, position = DECODER.raw_decode(text, start := found.start())
        if not isinstance(document, list):
            yield start, document, 0
            continue
        end = start + 1
        for number, item in enumerate(document, 1):
            start = next(_ITEM.finditer(text, end)).start()
            _, end = DECODER.raw_decode(text, start)
            yield start, item, number


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Of two values for one key, the last would win without a word."""
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found and found[key] != value and not is_comment_field(field_name(key)):
            raise ValueError(f"an object has the key {excerpt(key)} twice")
        found[key] = value
    return found


DECODER = json.JSONDecoder(object_pairs_hook=_object)
