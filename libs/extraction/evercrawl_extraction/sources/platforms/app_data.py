"""Finds the JSON that Next.js, Nuxt and their kin hand to the browser."""

import re
from collections.abc import Iterator
from heapq import merge
from itertools import islice
from typing import Any

from evercrawl_core.contracts.cuts import Cut
from evercrawl_extraction.document import Document
from evercrawl_extraction.limits import at_most
from evercrawl_extraction.loose_json import as_list, json_at, json_values

MAX_BLOCKS = 400
# Each pattern starts with a fixed text, which a search skips to many times faster than to a choice of names.
_ASSIGNED, _PARSED = re.compile(r"=\s*+(?=\{)"), re.compile(r"JSON\.parse\(\s*+(?=[\"'])")
_NAMES_DATA = re.compile(r"(?:__|tate|TATE|ata|ATA|ontext|roduct)[\"']?\]?\s*$")
_STREAMED = re.compile(r'self\.__next_f\.push\(\[\s*1\s*,\s*(?=")')
_STREAMED_ROW = re.compile(r"^[0-9a-f]+:(?=[\[{])", re.MULTILINE)
_STRING = re.compile(r"""(?:"(?>[^"\\]++|\\.)*+"|'(?>[^'\\]++|\\.)*+')""", re.DOTALL)
_WRAPPERS = ("ShallowReactive", "Reactive", "Ref", "ShallowRef")


def app_data(document: Document) -> Iterator[object]:
    """Only what mentions a price is parsed."""
    stream, priced = [], []
    for kind, text in document.scripts:
        if found := _STREAMED.search(text, 0, 100):
            stream.append(str(json_at(text, found.end()) or ""))
        elif "ld+json" not in kind and ("rice" in text or "preco" in text):
            priced.append((kind, text))
    yield from at_most(MAX_BLOCKS, (value for kind, text in priced for value in _values(kind, text)), Cut.PAGE)
    rows = [row for row in "".join(stream).split("\n") if "rice" in row]
    for row in at_most(MAX_BLOCKS, rows, Cut.PAGE):
        if found := _STREAMED_ROW.match(row):
            yield json_at(row, found.end())


def _values(kind: str, text: str) -> Iterator[object]:
    if kind.endswith("json"):
        yield from map(_unflattened, json_values(text))
        return
    named = (one for one in _ASSIGNED.finditer(text) if _NAMES_DATA.search(text, one.start() - 30, one.start()))
    for found in islice(merge(named, _PARSED.finditer(text), key=re.Match.start), 5):
        if found.re is _ASSIGNED:
            yield json_at(text, found.end())
        elif isinstance(inner := _string_at(text, found.end()), str):
            yield json_at(inner, 0)


def _string_at(text: str, start: int) -> object:
    quoted = _STRING.match(text, start)
    return next(iter(as_list(json_at(f"[{quoted[0]}]", 0))), None) if quoted else None


def _unflattened(value: Any) -> object:
    """Nuxt writes one flat array, in which objects and arrays hold indexes in place of values."""
    first = value[0] if isinstance(value, list) and value else None
    is_wrapped = isinstance(first, list) and len(first) == 2 and first[0] in _WRAPPERS
    if not is_wrapped and not (isinstance(first, dict) and type(first.get("data")) is int):
        return value
    built: list[Any] = [type(one)() if isinstance(one, dict | list) else one for one in value]

    def at(index: object, holder: int) -> object:
        # An index that points back at an object would make a cycle, and a walk with no end.
        if type(index) is not int or not 0 <= index < len(built):
            return None
        return None if index <= holder and isinstance(built[index], dict | list) else built[index]

    for position, one in enumerate(value):
        if isinstance(one, dict):
            built[position].update({key: at(index, position) for key, index in one.items()})
        elif isinstance(one, list):
            built[position].extend(at(index, position) for index in one)
    return built[0]
