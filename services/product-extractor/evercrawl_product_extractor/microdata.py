"""The schema.org items in a page's microdata, in the shape of JSON-LD."""

from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

_VALUE_ATTRIBUTES = {"link": "href", "a": "href", "data": "value", "meter": "value", "input": "value", "img": "src"}
_USED = frozenset(
    "name url sku mpn gtin gtin8 gtin12 gtin13 gtin14 isbn brand price lowPrice highPrice priceCurrency "  # noqa: SIM905
    "priceType availability".split()
)


def microdata_items(tree: LexborHTMLParser) -> list[object]:
    items: dict[int, dict[str, Any]] = {}
    roots: list[object] = []
    for node in tree.css(":is([itemscope], [itemprop])"):
        attributes = node.attributes
        names = (attributes.get("itemprop") or "").split()
        value: object
        if "itemscope" in attributes:
            value = items[node.mem_id] = {"@type": (attributes.get("itemtype") or "").split()}
        elif _USED.intersection(names):
            value = (
                attributes.get("content") or attributes.get(_VALUE_ATTRIBUTES.get(node.tag or "", "")) or node.text()
            )
        else:
            continue
        owner = _owner_of(node, items) if names else None
        if owner is not None:
            for name in names:
                owner.setdefault(name, []).append(value)
        elif isinstance(value, dict):
            roots.append(value)
    return roots


def _owner_of(node: LexborNode, items: dict[int, dict[str, Any]]) -> dict[str, Any] | None:
    parent = node.parent
    while parent is not None and parent.mem_id not in items:
        parent = parent.parent
    return None if parent is None else items[parent.mem_id]
