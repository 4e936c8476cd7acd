"""React sends a page's late parts in hidden boxes at its end, for a script to move to their placeholders."""

from selectolax.lexbor import LexborNode

from evercrawl_core.contracts.cuts import Cut
from evercrawl_extraction.document import Document
from evercrawl_extraction.limits import at_most

MAX_STREAMED_PARTS = 500


def place_streamed_parts(document: Document) -> None:
    places = {node.id[2:]: node for node in document.tags["template"] if node.id and node.id[:2] in ("B:", "P:")}
    for part in at_most(MAX_STREAMED_PARTS, document.tree.css('body > [hidden][id^="S:"]'), Cut.PAGE) if places else ():
        if (place := places.get((part.id or "")[2:])) and not is_inside(place, part):
            del part.attrs["hidden"]
            place.insert_before(part, move=True)


def is_inside(node: LexborNode | None, outer: LexborNode) -> bool:
    while node is not None and node.mem_id != outer.mem_id:
        node = node.parent
    return node is not None
