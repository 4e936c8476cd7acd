"""Where in a feed's text a price stands, by evidence such as `feed, prices.price of product 33`."""

import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any

from evercrawl_extraction.feeds.merchant import field_name, header_in
from evercrawl_rereading.source.excerpt import Excerpt, Span
from evercrawl_rereading.source.json_values import values_at

_EVIDENCE = re.compile(r"feed, (\S+) of \w+ (.+)")
_LINE = re.compile(r"[^\r\n]+")
_AMOUNT = re.compile(r"\d(?:[\d., ]*\d)?")


def span_in_feed(text: str, evidence: str) -> Span | None:
    if not (found := _EVIDENCE.fullmatch(evidence)):
        return None
    opening = text.lstrip()[:1]
    locate = _in_json if opening in "[{" else _in_xml if opening == "<" else _in_table
    return locate(text, found[1], found[2])


def _in_json(text: str, field: str, entry_id: str) -> Span | None:
    keys = field.split(".")
    path = next(_paths(json.loads(text), keys[0], entry_id), None)
    wanted = [str(key).lower() for key in (*path, *keys)] if path is not None else []
    values = (one for depth, one in values_at(Excerpt(text), wanted) if depth == len(wanted)) if wanted else iter(())
    return next((one.in_source(0, len(one.text)) for one in values), None)


def _paths(data: Any, key: str, entry_id: str) -> Iterator[list[str | int]]:
    """To the object with that key, which has the id or is its default seller."""
    if isinstance(data, dict) and key in data and str(data.get("id")) == entry_id:
        yield []
    elif isinstance(data, dict) and str(data.get("itemId")) == entry_id:
        defaults = (place for place, one in enumerate(data.get("sellers", ())) if one.get("sellerDefault"))
        yield ["sellers", next(defaults, 0)]
    elif isinstance(data, dict | list):
        for name, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from ([name, *path] for path in _paths(value, key, entry_id))


def _in_xml(text: str, field: str, entry_id: str) -> Span | None:
    named = re.search(rf"<(?:\w+:)?id>\s*(?:<!\[CDATA\[)?\s*{re.escape(escape(entry_id, quote=False))}\s*[<\]]", text)
    if named is None:
        return None
    start = max(text.rfind(tag, 0, named.start()) for tag in ("<item>", "<item ", "<entry"))
    parts = re.compile(
        rf"<(\w+:|)(shipping|installment)>.*?</\1\2>|<(?:\w+:)?{field}>(.*?)</|</(item|entry)>", re.DOTALL
    )
    own = next((part for part in parts.finditer(text, start) if not part[2]), None)
    amount = own and own[3] and _AMOUNT.search(text, *own.span(3))
    return amount.span() if amount else None


def _in_table(text: str, field: str, entry_id: str) -> Span | None:
    """Only with tabs, since other separators also stand within cells."""
    header = header_in(text)
    if header is None or header[1] != "\t":
        return None
    lines = _LINE.finditer(text, header[0])
    names = list(map(field_name, next(lines)[0].split("\t")))
    for line in lines if field in names else ():
        cells = line[0].split("\t")
        if dict(zip(names, cells, strict=False)).get("id", "").strip(' "') == entry_id:
            start = line.start() + sum(len(cell) + 1 for cell in cells[: names.index(field)])
            amount = _AMOUNT.search(text, start, line.end())
            return amount.span() if amount else None
    return None
