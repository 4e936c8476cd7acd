"""Says where in a page's source a price stands: a CSS selector, and a JSON pointer within a script or an attribute."""

import json
import re
from typing import Any

from selectolax.lexbor import LexborNode

from evercrawl_extraction.document import Document
from evercrawl_extraction.findings import Place, Spot
from evercrawl_extraction.loose_json import MAX_VALUES, Parsed

MAX_STEPS = 100
_CARRIERS = ("data-product_variations", "data-product")
_PLAIN_ID = re.compile(r"[A-Za-z][\w-]{0,40}", re.ASCII)


class Places:
    """Make it before the layout takes the scripts out of the tree."""

    def __init__(self, document: Document, parsed: list[Parsed]) -> None:
        self._document, self._parsed = document, parsed
        self._parents = [node.parent for node in document.tags["script"]]
        self._steps: dict[int, tuple[Any, object]] = {}  # from each JSON container to its holder, with its key there
        self._selectors: dict[int, str] = {}
        self._carriers: dict[int, tuple[str, str | None] | None] = {}

    def of(self, spot: Spot | None) -> Place | None:
        if spot is None or isinstance(spot.holder, LexborNode):
            return spot and Place(self._selector(spot.holder), spot.written, spot.key or None)
        holder, keys = spot.holder, [spot.key]
        while id(holder) not in self._steps and self._parsed:
            self._index(self._parsed.pop())
        while id(holder) in self._steps:
            holder, key = self._steps[id(holder)]
            keys += [] if isinstance(holder, Parsed) else [str(key)]
        if isinstance(holder, Parsed) and id(holder) not in self._carriers:
            self._carriers[id(holder)] = self._carrier(holder.text, spot.written)
        if not (carrier := self._carriers.get(id(holder))):
            return None
        if isinstance(holder.value, list) and len(keys) == 2:  # in Nuxt's flat array, an object holds its price's index
            keys = next(([str(n)] for n, one in enumerate(holder.value) if one is spot.holder.get(spot.key)), keys)
        pointer = "".join(f"/{key.replace('~', '~0').replace('/', '~1')}" for key in reversed(keys))
        return Place(carrier[0], spot.written, carrier[1], pointer)

    def _index(self, parsed: Parsed) -> None:
        pending: list[Any] = [parsed.value] if isinstance(parsed.value, dict | list) else []
        self._steps.setdefault(id(parsed.value), (parsed, ""))
        for holder in pending:
            for key, inner in holder.items() if isinstance(holder, dict) else enumerate(holder):
                if isinstance(inner, dict | list) and id(inner) not in self._steps and len(pending) < MAX_VALUES:
                    self._steps[id(inner)] = holder, key
                    pending.append(inner)

    def _carrier(self, text: str, written: str) -> tuple[str, str | None] | None:
        """The element that holds this JSON, and its attribute. JSON inside a string is found by its escaped start."""
        document, start = self._document, json.dumps(text[:30], ensure_ascii=False)[1:-1]
        texts = document.html.script_texts
        number = next((n for n, own in enumerate(texts) if own is text), None)
        for node in (
            ()
            if number is not None
            else document.tree.css(", ".join(("template", *(f"[{one}]" for one in _CARRIERS))))[:99]
        ):
            for name in (*_CARRIERS, None):
                if ((node.attrs.get(name) if name else node.html) or "").strip() == text.strip():
                    return self._selector(node), name
        if number is None:
            holding = [n for n, own in enumerate(texts) if written in own]
            number = next((n for n in holding if start in texts[n]), next(iter(holding), None))
        if number is None or (parent := self._parents[number]) is None:
            return None
        earlier = sum(one is not None and one.mem_id == parent.mem_id for one in self._parents[:number])
        return f"{self._selector(parent)} > script:nth-of-type({earlier + 1})", None

    def _selector(self, element: LexborNode) -> str:
        steps: list[str] = []
        node = element
        while element.mem_id not in self._selectors and node.parent is not None and len(steps) < MAX_STEPS:
            if node.tag in ("head", "body", "html") or (node.id or "").startswith("S:"):  # React's parts were moved
                steps.append(f'[id="{node.id}"]' if (node.id or "").startswith("S:") else node.tag or "")
                break
            first = self._document.tree.css_first(f"#{node.id}") if _PLAIN_ID.fullmatch(node.id or "") else None
            if first is not None and first.mem_id == node.mem_id:
                steps.append(f"#{node.id}")
                break
            number, earlier = 1, node.prev
            while earlier is not None:
                number += earlier.tag_id == node.tag_id and not (earlier.id or "").startswith("S:")
                earlier = earlier.prev
            steps.append(f"{node.tag}:nth-of-type({number})")
            node = node.parent
        return self._selectors.setdefault(element.mem_id, " > ".join(reversed(steps)))
