"""Finds the JSON that Next.js, Nuxt and their kin hand to the browser, and resolves its references."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from heapq import merge
from itertools import count, islice
from typing import Any

from evercrawl_core.contracts.cuts import Cut
from evercrawl_extraction.document import Document
from evercrawl_extraction.limits import at_most
from evercrawl_extraction.loose_json import as_list, as_object, containers_in, json_at, json_values

MAX_BLOCKS = 400
# Each pattern starts with a fixed text, which a search skips to many times faster than to a choice of names.
_ASSIGNED, _PARSED = re.compile(r"=\s*+(?=\{)"), re.compile(r"JSON\.parse\(\s*+(?=[\"'])")
_NAMES_DATA = re.compile(r"(?:__|tate|TATE|ata|ATA|ontext|roduct)[\"']?\]?\s*$")
_STREAMED = re.compile(r'self\.__next_f\.push\(\[\s*1\s*,\s*(?=")')
_STREAMED_ROW = re.compile(rb"([0-9a-f]*):(?:T([0-9a-f]{1,8}),)?")
_ROW_REFERENCE = re.compile(r"\$[L@]?([0-9a-f]+)((?::[^:]+)*)")
_FUNCTION = re.compile(r"__NUXT__ ?= ?\(function\(([\w$,]*)\) ?\{.*?return ?(?=\{)", re.DOTALL)
_STRING = re.compile(r"""(?:"(?>[^"\\]++|\\.)*+"|'(?>[^'\\]++|\\.)*+')""", re.DOTALL)
_INDIRECT = ('__ref"', '"ROOT_QUERY', '"{\\"', '"[{\\"')  # a cache, or JSON inside a string
_WRAPPERS = ("ShallowReactive", "Reactive", "Ref", "ShallowRef")


def app_data(document: Document) -> Iterator[object]:
    """Only what mentions a price is parsed."""
    stream, priced = [], []
    for kind, text in document.scripts:
        if found := _STREAMED.search(text, 0, 100):
            stream.append(str(json_at(text, found.end()) or ""))
        elif "ld+json" not in kind and ("rice" in text or "preco" in text):
            priced.append((kind, text))
    blocks = ((text, value) for kind, text in priced for value in _values(kind, text))
    for text, value in at_most(MAX_BLOCKS, blocks, Cut.PAGE):
        yield _resolved(_unflattened(value)) if any(mark in text for mark in _INDIRECT) else _unflattened(value)
    rows = dict(_rows("".join(stream).encode(errors="replace")))
    row = cache(lambda key: json_at(rows[key], 0) if rows.get(key, "")[:1] in ("{", "[", '"') else None)
    keys = at_most(MAX_BLOCKS, (key for key, text in rows.items() if "rice" in text), Cut.PAGE)
    yield _resolved(list(map(row, keys)), lambda text: _in_rows(text, row) if text[:1] == "$" else text)


def _values(kind: str, text: str) -> Iterator[object]:
    if kind.endswith("json"):
        yield from json_values(text)
    elif "__NUXT__" in text[:50] and (function := _FUNCTION.search(text)):  # its data names the function's arguments
        arguments = as_list(json_at(f"[{text.rpartition('}(')[2].rstrip(');').replace('void 0', 'null')}]", 0))
        given = dict(zip(function[1].split(","), arguments, strict=False))
        yield _resolved(json_at(text, function.end()), lambda name: given.get(name, name))
    else:
        named = (one for one in _ASSIGNED.finditer(text) if _NAMES_DATA.search(text, one.start() - 30, one.start()))
        for found in islice(merge(named, _PARSED.finditer(text), key=re.Match.start), 5):
            if found.re is _ASSIGNED:
                yield json_at(text, found.end())
            elif isinstance(inner := _string_at(text, found.end()), str):
                yield json_at(inner, 0)


def _rows(stream: bytes) -> Iterator[tuple[str, str]]:
    """React's rows end with their line, but for a text, which states its length."""
    position = 0
    while found := _STREAMED_ROW.search(stream, position):
        position = found.end() + int(found[2], 16) if found[2] else stream.find(b"\n", found.end()) % (len(stream) + 1)
        yield found[1].decode(), "" if found[2] else stream[found.end() : position].decode(errors="replace")


def _in_rows(text: str, row: Callable[[str], Any]) -> object:
    """A real dollar sign is doubled there."""
    if not (found := _ROW_REFERENCE.fullmatch(text)):
        return text.removeprefix("$")
    value = row(found[1])
    for key in found[2].split(":")[1:]:
        items = dict(zip(map(str, count()), value, strict=False)) if isinstance(value, list) else as_object(value)
        value = items.get(key, items.get("3") if key == "props" else None)
    return value


def _resolved(state: object, in_place_of: Callable[[str], object] = str) -> object:
    """Opens JSON that is held in strings, and follows the references of Apollo's and Relay's caches."""
    records: dict[str, Any] = {}
    for holder in containers_in(state):
        if isinstance(holder, dict) and ("ROOT_QUERY" in holder or any(":" in key for key in islice(holder, 3))):
            records |= holder
        for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if type(value) is str:
                is_json = value.startswith(('{"', '[{"')) and "rice" in value
                holder[key] = json_at(value, 0) if is_json else in_place_of(value)
            elif records and type(value) is dict and len(value) <= 4:
                name = value.get("__ref") or (value.get("type") == "id" and value.get("id"))
                holder[key] = records.get(name, value) if isinstance(name, str) else value
    return state


def _string_at(text: str, start: int) -> object:
    quoted = _STRING.match(text, start)
    return next(iter(as_list(json_at(f"[{quoted[0]}]", 0))), None) if quoted else None


def _unflattened(value: Any) -> object:
    """Nuxt writes one flat array, in which objects and arrays hold indexes in place of values."""
    first = value[0] if isinstance(value, list) and value else None
    is_wrapped = isinstance(first, list) and len(first) == 2 and first[0] in _WRAPPERS
    if not is_wrapped and not (isinstance(first, dict) and type(first.get("data")) is int):
        return value
    for holder in (one for one in value if isinstance(one, dict | list)):
        for key, index in holder.items() if isinstance(holder, dict) else enumerate(holder):
            holder[key] = value[index] if type(index) is int and 0 <= index < len(value) else None
    return first
