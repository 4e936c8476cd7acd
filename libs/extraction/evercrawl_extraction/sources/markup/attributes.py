"""The schema.org items in a page's microdata and RDFa, in the shape of JSON-LD."""

import re
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborNode

from evercrawl_core.contracts.cuts import Cut
from evercrawl_core.web.page_marks import Mark
from evercrawl_extraction.document import Document
from evercrawl_extraction.findings import Spot
from evercrawl_extraction.limits import at_most

MAX_PROPERTIES = 50_000
MAX_TEXT_NODES = 30  # a value is short, and values that nest must not each read the whole page
_VALUE_ATTRIBUTES = {"link": "href", "a": "href", "data": "value", "meter": "value", "input": "value", "img": "src"}
_UNUSED = frozenset({"description", "reviewbody", "articlebody", "text", "datepublished", "position"})
_PRICES = ("price", "lowprice", "hascurrencyvalue")
_NEVER_LINKS = frozenset({"name", "brand", "manufacturer", "seller", "sku", "price"})
# Themes put other products' cards inside the product's item, with properties and no item of their own.
_OF_OTHERS = re.compile(r"(?:^| )(?:box-|block-|products?-)?(?:related|up-?sells?|cross-?sells?)(?:-products)?(?: |$)")
Item = dict[str, Any]


@dataclass(frozen=True)
class Syntax:
    name: str
    scope: str
    type: str
    property: str


MICRODATA = Syntax("microdata", "itemscope", "itemtype", "itemprop")
RDFA = Syntax("rdfa", "typeof", "typeof", "property")


def attribute_items(document: Document) -> dict[Syntax, list[object]]:
    if not document.html.outline.may_have(Mark.ITEM_TYPE):
        return {}
    scopes = [node.attrs for node in document.tree.css(":is([itemtype], [typeof])")]
    used = [syntax for syntax in (MICRODATA, RDFA) if any(syntax.type in attributes for attributes in scopes)]
    return {syntax: _items(document, syntax) for syntax in used}


def _items(document: Document, syntax: Syntax) -> list[object]:
    owners: dict[int, Item | None] = {}
    roots: list[object] = []
    query = f":is([{syntax.scope}], [{syntax.type}], [{syntax.property}]{', [rel]' * (syntax is RDFA)})"
    for node in at_most(MAX_PROPERTIES, document.tree.css(query), Cut.PAGE):
        attributes = node.attributes
        written = attributes.get(syntax.property) or (syntax is RDFA and attributes.get("rel")) or ""
        names = [name.replace("/", ":").rpartition(":")[2].lower() for name in written.split()]
        owner = _owner_of(node, owners) if names else None
        value: object
        if syntax.scope in attributes or syntax.type in attributes:
            value = owners[node.mem_id] = {"@type": (attributes.get(syntax.type) or "").split()}
            if owner is None:
                roots.append(value)
        elif owner is None or _UNUSED.issuperset(names):
            continue
        elif syntax.property in attributes or "href" in attributes or "resource" in attributes:
            value = _value(node, attributes, names)
        else:  # RDFa's `rel` hands its name to the item inside
            inner = next((child for child in node.iter() if child.is_element_node), None)
            if inner is None or syntax.type not in inner.attrs:
                continue
            owners[node.mem_id] = value = {"@via": True}
        if isinstance(value, dict) and not names and (outer := _owner_of(node, owners)) and outer.pop("@via", None):
            outer.update(value)
            owners[node.mem_id] = outer
            roots.pop()
        for name in names if owner is not None else ():
            assert owner is not None
            owner.setdefault(name, []).append(value)
            if name in _PRICES and isinstance(value, str):
                owner.setdefault(f"@{name}", Spot(node, "content" * bool(attributes.get("content")), value.strip()))
    return roots


def _value(node: LexborNode, attributes: dict[str, str | None], names: list[str]) -> str:
    if written := attributes.get("content") or attributes.get("resource"):
        return written
    if node.tag != "a" or _NEVER_LINKS.isdisjoint(names):
        written = attributes.get(_VALUE_ATTRIBUTES.get(node.tag or "", "href"))
    if written:
        return written
    inside = zip(node.traverse(include_text=True), range(MAX_TEXT_NODES), strict=False)
    # The space keeps raised cents from being read as more digits of the whole.
    return "".join(" " if inner.tag == "sup" else inner.text_content or "" for inner, _ in inside)


def _owner_of(node: LexborNode, owners: dict[int, Item | None]) -> Item | None:
    passed, parent = [], node.parent
    while parent is not None and parent.mem_id not in owners:
        passed.append(parent.mem_id)
        is_apart = parent.is_element_node and _OF_OTHERS.search(parent.attrs.get("class") or "")
        parent = None if is_apart else parent.parent
    owner = None if parent is None else owners[parent.mem_id]
    owners.update(dict.fromkeys(passed, owner))
    return owner
