"""schema.org items of any syntax, read with tolerance for their spelling and with references resolved."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from evercrawl_core.contracts.cuts import Cut
from evercrawl_extraction.findings import Spot
from evercrawl_extraction.limits import first_variants, note_cut
from evercrawl_extraction.loose_json import as_list, objects_in
from evercrawl_extraction.values import clean_text, last_part

MAX_READS = 500_000  # references let a small graph stand for a huge tree
# Products under other keys, such as a list's items, a review's subject or related products, are not the page's own.
_CONTAINERS = ("@graph", "mainentity", "maincontentofpage", "object")
_NEVER = "never"  # sorts after every date


class Graph:
    def __init__(self, documents: list[object], today: date) -> None:
        self._documents, self.today = documents, today
        self._named: dict[str, dict[str, Any]] | None = None
        self._items: dict[int, Item] = {}
        self.reads_left = MAX_READS
        self.is_dated = False  # something was read that a later day reads otherwise

    def top_items(self) -> Iterator["Item"]:
        pending, seen = self._documents[::-1], set()
        while pending:
            value = pending.pop()
            if isinstance(value, list):
                pending += value[::-1]
            elif isinstance(value, dict) and (item := self.item(value)) not in seen:
                seen.add(item)
                yield item
                pending += [item.all(key) for key in _CONTAINERS]

    def item(self, value: dict[str, Any]) -> "Item":
        if len(value) <= 2 and value.keys() <= {"@id", "@type"} and isinstance(value.get("@id"), str):
            if self._named is None:
                found = (one for one in objects_in(self._documents) if one.keys() - {"@id", "@type"})
                self._named = {one["@id"]: one for one in found if isinstance(one.get("@id"), str)}
            value = self._named.get(value["@id"], value)
        return self._items.get(id(value)) or self._items.setdefault(id(value), Item(self, value))


class Item:
    """Keys are lower case, and have no prefix."""

    def __init__(self, graph: Graph, value: dict[str, Any]) -> None:
        self._graph, self._written = graph, value
        self.values = {_plain(key): one for key, one in value.items()}
        self.types = {last_part(name) for name in self.all("@type") or self.all("type")}

    def all(self, key: str) -> list[Any]:
        found = as_list(self.values.get(key))
        self._graph.reads_left -= len(found) + 1
        if self._graph.reads_left > 0:
            return found
        note_cut(Cut.PAGE)
        return []

    def items(self, key: str) -> list["Item"]:
        values = (one for value in self.all(key) for one in as_list(value))  # some shops wrap a list in a list
        return first_variants(self._graph.item(value) for value in values if isinstance(value, dict))

    def first(self, *keys: str) -> Any:
        """A plain value. An item stands for its value, name or id."""
        for key in keys:
            for value in self.all(key) if key in self.values else ():
                if isinstance(value, dict):
                    inner = self._graph.item(value).values
                    value = next((as_list(inner[name])[:1] for name in ("@value", "name", "@id") if name in inner), [])
                    value = value[0] if value else None
                if value is not None and not (isinstance(value, str) and not value.strip()):
                    return value
        return None

    def text(self, *keys: str) -> str | None:
        return clean_text(self.first(*keys))

    def spot(self, *keys: str) -> Spot | None:
        key = next((key for key in self._written if _plain(key) in keys), "")
        in_an_element: Spot | None = self._written.get(f"@{key}")
        return in_an_element if isinstance(in_an_element, Spot) else Spot(self._written, key, self.text(*keys) or "")

    def in_date(self, parts: list["Item"]) -> list["Item"]:
        """Those of its parts that hold today. ISO dates compare as text."""
        today, spans = self._graph.today.isoformat(), [part._span() for part in parts]

        def on(day: str) -> list[Item]:
            # Shops forget to renew a date that all share.
            return [part for part, (first, end) in zip(parts, spans, strict=True) if first <= day < end] or parts

        current = on(today)
        self._graph.is_dated |= any(on(day) != current for span in spans for day in span if today < day < _NEVER)
        return current

    def _span(self) -> tuple[str, str]:
        """Its first day, and what sorts just after its last."""
        first, last = (re.match(r"\d{4}-\d\d-\d\d", self.text(key) or "") for key in ("validfrom", "validthrough"))
        return first[0] if first else "", f"{last[0]}+" if last else _NEVER


def _plain(key: str) -> str:
    return key.replace("/", ":").rpartition(":")[2].lower().strip()
