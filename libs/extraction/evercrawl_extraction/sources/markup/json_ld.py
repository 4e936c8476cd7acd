"""The schema.org items in a page's JSON-LD."""

from evercrawl_core.contracts.cuts import Cut
from evercrawl_extraction.document import Document
from evercrawl_extraction.findings import Rejection
from evercrawl_extraction.limits import at_most
from evercrawl_extraction.loose_json import json_values

MAX_BLOCKS = 1000


def json_ld_items(document: Document, rejections: list[Rejection]) -> list[object]:
    items = []
    for text in at_most(MAX_BLOCKS, (text for kind, text in document.scripts if "ld+json" in kind), Cut.PAGE):
        for value in json_values(text):
            if value is None:
                start = " ".join(text[:200].split())[:40]
                rejections.append(Rejection(f"{start}…", "json-ld", "broken beyond repair, or over the limits"))
            items.append(value)
    return items
